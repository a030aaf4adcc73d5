//! The labelling page of rarefind: a small HTTP server, with the page's files compiled in.
//!
//! All that is done to a project is done by [`rarefind_project`]. This crate carries requests to it
//! and decides who may send them.

mod api;
mod assets;
mod caller;
mod failure;
mod guard;
mod image;
mod keeper;
mod link;
mod server;
mod token;
mod upload;

pub use link::Link;
pub use server::{Config, Server};
pub use token::Token;
