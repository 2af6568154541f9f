mod config;
mod disk;
mod lifecycle;
mod model;
mod sources;

fn main() {}
