mod cleanup;
mod config;
mod disk;
mod library;
mod lifecycle;
mod model;
mod render;
mod sources;
mod store;
mod workspace;

fn main() {}
