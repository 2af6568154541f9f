mod cleanup;
mod config;
mod disk;
mod library;
mod lifecycle;
mod model;
mod render;
mod sources;

fn main() {}
