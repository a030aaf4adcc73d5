//! Plugins, linked and loaded, and the conformance of every component.

#[path = "../../plugins/boltzmann/src/lib.rs"]
mod boltzmann;
mod commands;
#[path = "../../plugins/drought/src/lib.rs"]
mod drought;
mod faults;
mod library;
mod probes;
#[path = "../../plugins/rocchio/src/lib.rs"]
mod rocchio;
#[path = "../support/mod.rs"]
mod support;
#[path = "../../plugins/thompson/src/lib.rs"]
mod thompson;
mod twins;
#[path = "../../plugins/windfall/src/lib.rs"]
mod windfall;
