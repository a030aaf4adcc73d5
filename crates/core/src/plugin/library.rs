//! The table that a plugin exports, and how the program opens it.

use super::bandit::{RemoteReward, ServedReward};
use super::matrix::{self, MirrorRequest};
use super::object::Object;
use super::panics::{self, Status};
use super::wire::{Maybe, Sink, Slice, text};
use crate::{
    Component, Instance, Kind, Learner, Param, Policy, Scorer, Stopper, TargetKind, registry,
};
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::env::consts::DLL_EXTENSION;
use std::path::Path;

/// The version of the boundary. A plugin loads only into a program with the same one.
///
/// It goes up with every change to a `#[repr(C)]` type that crosses, or to what a call means.
pub const ABI_VERSION: u32 = 2;

#[repr(C)]
struct Table {
    /// First in every version, so that it can be read before the rest is trusted.
    version: u32,
    serve: extern "C" fn(LibraryCall, Side, Sink<u8>) -> Status,
}

static TABLE: Table = Table { version: ABI_VERSION, serve };

/// The one symbol that a plugin exports.
#[unsafe(no_mangle)]
extern "C" fn rarefind_plugin() -> &'static Table {
    &TABLE
}

/// The program or one plugin, known by the address of its table.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Side(&'static Table);

pub(super) static THIS_SIDE: Side = Side(&TABLE);

impl PartialEq for Side {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Side {
    pub(super) fn attempt(self, call: LibraryCall) -> Result<()> {
        panics::request(|fault| (self.0.serve)(call, THIS_SIDE, fault))
    }
}

#[repr(C, u8)]
pub(super) enum LibraryCall<'a> {
    /// Takes the name to go by in errors, and gives the declarations as TOML.
    Describe(Slice<'a, u8>, Sink<'a, u8>),
    /// Takes a component's place among the declarations, and its parameters as TOML.
    Build(usize, Slice<'a, u8>, &'a mut Maybe<Built>),
    Mirror(MirrorRequest<'a>),
}

#[repr(C, u8)]
pub(super) enum Built {
    Learner(Object<dyn Learner>),
    Scorer(Object<dyn Scorer>),
    Policy(Object<dyn Policy>),
    Reward(Object<ServedReward>),
    Stopper(Object<dyn Stopper>),
}

fn declared() -> Vec<&'static Component> {
    Kind::ALL.iter().flat_map(|&kind| registry::components(kind)).collect()
}

extern "C" fn serve(call: LibraryCall, caller: Side, fault: Sink<u8>) -> Status {
    panics::serve(fault, || {
        match call {
            LibraryCall::Describe(name, out) => {
                if cfg!(panic = "abort") {
                    bail!("it was built with `panic = \"abort\"`, and could take the program down");
                }
                ensure!(caller != THIS_SIDE, "it is rarefind itself");
                panics::become_plugin(text(name.get()));
                out.put(toml::to_string(&BTreeMap::from([("components", declared())]))?.as_bytes());
            }
            LibraryCall::Build(place, params, out) => {
                let instance = (declared()[place].build)(&toml::from_slice(params.get())?)?;
                *out = Maybe::Some(match instance {
                    Instance::Learner(learner) => Built::Learner(Object::own(learner)),
                    Instance::Scorer(scorer) => Built::Scorer(Object::own(scorer)),
                    Instance::Policy(policy) => Built::Policy(Object::own(policy)),
                    Instance::Reward(reward) => Built::Reward(ServedReward::export(reward)),
                    Instance::Stopper(stopper) => Built::Stopper(Object::own(stopper)),
                    Instance::Features(_) => bail!("features can only be linked in"),
                });
            }
            LibraryCall::Mirror(request) => matrix::make_mirror(request, caller)?,
        }
        Ok(())
    })
}

#[derive(Deserialize)]
struct Declarations {
    components: Vec<Declaration>,
}

#[derive(Deserialize)]
struct Declaration {
    kind: Kind,
    name: String,
    description: String,
    targets: Vec<TargetKind>,
    parameters: Vec<Param>,
}

/// Opens a library for good, and returns its components.
pub(super) fn open(file: &Path) -> Result<Vec<Component>> {
    let side = find_table(file)?;
    let name = file.file_name().unwrap_or_default().as_encoded_bytes();
    let mut described = Vec::new();
    panics::catch(|| side.attempt(LibraryCall::Describe(name.into(), (&mut described).into())))?;
    let Declarations { components } = toml::from_slice(&described)?;
    ensure!(!components.is_empty(), "it declares no component");
    let import = |(place, declaration)| {
        let Declaration { kind, name, description, targets, parameters } = declaration;
        ensure!(
            kind != Kind::Features,
            "it has the features `{name}`, which can only be linked in"
        );
        let build = Box::new(move |params: &toml::Table| build(side, place, params));
        Ok(Component { kind, name, description, targets, parameters, build })
    };
    components.into_iter().enumerate().map(import).collect()
}

fn find_table(file: &Path) -> Result<Side> {
    ensure!(file.is_file(), "it is not a file; name the .{DLL_EXTENSION} file that cargo built");
    // SAFETY: opening a library runs its code, which the user has chosen to trust.
    let library = unsafe { libloading::Library::new(file) };
    // Its code and statics may be in use until the process ends.
    let library = Box::leak(Box::new(library.context("it is not a library for this system")?));
    // SAFETY: in every version, the symbol is a function that returns the address of the table.
    let entry = unsafe { library.get::<extern "C" fn() -> *const Table>(c"rarefind_plugin") };
    let table = entry.ok().context("it is a library, but not a rarefind plugin")?();
    // SAFETY: in every version, the table starts with this number.
    let version = unsafe { *table.cast::<u32>() };
    ensure!(
        version == ABI_VERSION,
        "it has version {version} of the plugin interface, and this rarefind has version \
         {ABI_VERSION}; build it against rarefind-core {}",
        env!("CARGO_PKG_VERSION")
    );
    // SAFETY: the version fixes the layout, and the library stays loaded.
    Ok(Side(unsafe { &*table }))
}

fn build(side: Side, place: usize, params: &toml::Table) -> Result<Instance> {
    let params = toml::to_string(params)?;
    let mut built = Maybe::None;
    side.attempt(LibraryCall::Build(place, params.as_bytes().into(), &mut built))?;
    Ok(match built.get().context("the plugin built nothing")? {
        Built::Learner(learner) => Instance::Learner(Box::new(learner)),
        Built::Scorer(scorer) => Instance::Scorer(Box::new(scorer)),
        Built::Policy(policy) => Instance::Policy(Box::new(policy)),
        Built::Reward(reward) => Instance::Reward(Box::new(RemoteReward::new(reward))),
        Built::Stopper(stopper) => Instance::Stopper(Box::new(stopper)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Answer, Example, Needs, Shortcuts, Target};

    /// These are declared elsewhere, where a change may not look like one to the boundary.
    #[test]
    fn public_types_that_cross_have_the_sizes_of_this_version() {
        let sizes = [
            size_of::<Example>(),
            size_of::<Needs>(),
            size_of::<Shortcuts>(),
            size_of::<Target>(),
            size_of::<Answer>(),
        ];
        assert_eq!((ABI_VERSION, sizes), (2, [12, 2, 2, 4, 16]));
    }
}
