mod lifecycle;
mod model;

fn main() {}
