//! The real binary, driven over its pipes. The rules have unit tests beside their code.

mod world;

mod server {
    mod apply_page;
    mod asking_again;
    mod cleanup;
    mod command_line;
    mod copies;
    mod daily;
    mod dead_links;
    mod doctor;
    mod everyday;
    mod evidence;
    mod examples;
    pub mod faults;
    mod file_route;
    mod filing;
    mod firefox_addresses;
    mod fixtures;
    mod guesses;
    mod hosts;
    mod imports;
    mod layout;
    mod library;
    mod lifecycle;
    mod limits;
    mod lists;
    mod lives;
    mod manual;
    mod odd_sightings;
    mod organize;
    mod profile_lives;
    mod profiles;
    mod public_files;
    mod rules;
    mod search;
    mod shape;
    mod sources;
    mod suggestions;
    mod topics;
    pub mod tree;
    mod upgrades;
    mod waiting;
    mod workspace;
    mod years;
}
