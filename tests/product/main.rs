//! The product through its three interfaces: Rust, C and the command line.

mod auto;
mod c_interface;
mod cache;
mod command;
mod concepts;
mod contract;
mod doctor;
mod evaluation;
mod import;
mod kinds;
mod lists;
mod model_files;
mod models;
mod paths;
mod site;
mod training;
