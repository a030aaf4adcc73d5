//! A component's declaration, and a checked choice of its parameters.

use crate::classes::OneAgainstRest;
use crate::{
    Features, KeyError, Learner, Param, Policy, Reward, Scorer, Stopper, Target, TargetKind,
    registry, unknown,
};
use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

macro_rules! kinds {
    ($($kind:ident, $word:ident, $plural:literal;)+) => {
        /// The parts of a strategy that a component can be.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Kind {
            $(#[doc = concat!("See [`", stringify!($kind), "`].")] $kind),+
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$kind),+];

            /// Its word in a config.
            pub fn word(self) -> &'static str {
                match self { $(Self::$kind => stringify!($word)),+ }
            }

            /// Its heading in a list.
            pub fn plural(self) -> &'static str {
                match self { $(Self::$kind => $plural),+ }
            }
        }

        /// A component, built and ready for one session.
        pub enum Instance {
            $(#[doc = concat!("See [`", stringify!($kind), "`].")] $kind(Box<dyn $kind>)),+
        }

        impl Spec {
            $(
                #[doc = concat!("A fresh instance, if this is a [`", stringify!($kind), "`].")]
                pub fn $word(&self) -> Result<Box<dyn $kind>> {
                    match (self.component.build)(&self.params)? {
                        Instance::$kind(instance) => Ok(instance),
                        _ => bail!("`{}` is not among the {}", self.name(), $plural),
                    }
                }
            )+
        }
    };
}

kinds! {
    Learner, learner, "learners";
    Scorer, scorer, "scorers";
    Policy, policy, "policies";
    Reward, reward, "rewards";
    Stopper, stopper, "stoppers";
    Features, features, "features";
}

type Build = Box<dyn Fn(&Table) -> Result<Instance> + Send + Sync>;

/// A registered component. [`component!`](crate::component) declares one.
#[derive(Serialize)]
pub struct Component {
    /// What it is.
    pub kind: Kind,
    /// Its name in a config, unique within its kind.
    pub name: String,
    /// Its doc comment: a line of summary, then the formula and source.
    pub description: String,
    /// The targets that it declares. [`Component::takes`] has what follows from them.
    pub targets: Vec<TargetKind>,
    /// Its parameters.
    pub parameters: Vec<Param>,
    /// Makes an instance from checked values.
    #[serde(skip)]
    pub build: Build,
}

impl Component {
    /// Whether it can be used with such labels. Policies and features see none, and a learner of
    /// two classes learns several, [one against the rest](OneAgainstRest).
    pub fn takes(&self, target: TargetKind) -> bool {
        match (self.kind, target) {
            (Kind::Policy | Kind::Features, _) => true,
            (Kind::Learner, TargetKind::Classes) if self.takes(TargetKind::Binary) => true,
            _ => self.targets.contains(&target),
        }
    }
}

/// A component with a checked value for each parameter.
#[derive(Clone)]
pub struct Spec {
    /// The component.
    pub component: &'static Component,
    params: Table,
}

impl Spec {
    /// Reads `"name"` or `{ use = "name", parameter = value, … }`.
    pub fn parse(kind: Kind, value: &Value) -> Result<Self, KeyError> {
        let no_params = Table::new();
        let given = value.as_table().unwrap_or(&no_params);
        let Some(name) = given.get("use").unwrap_or(value).as_str() else {
            let word = kind.word();
            return Err(KeyError::new(format!(
                "name the {word}: \"NAME\" or {{ use = \"NAME\" }}"
            )));
        };
        let component = registry::find(kind, name)?;
        let declared = || component.parameters.iter().map(|param| param.name.as_str());
        if let Some(key) =
            given.keys().find(|&key| key != "use" && declared().all(|name| name != key))
        {
            let message = unknown(&format!("`{name}` parameter"), key, declared());
            return Err(KeyError::new(message).under(key));
        }
        let mut params = Table::new();
        for param in &component.parameters {
            if let Some(value) = given.get(&param.name).or(param.default.as_ref()) {
                let checked = param.check(value);
                let checked = checked.map_err(|fault| KeyError::new(fault).under(&param.name))?;
                params.insert(param.name.clone(), checked);
            }
        }
        Ok(Self { component, params })
    }

    /// The component with its default parameters.
    pub fn named(kind: Kind, name: &str) -> Result<Self, KeyError> {
        Self::parse(kind, &name.into())
    }

    /// A fresh learner of this target.
    pub fn learner_of(&self, target: Target) -> Result<Box<dyn Learner>> {
        self.check_target(target.kind())?;
        let learner = self.learner()?;
        let is_declared = self.component.targets.contains(&target.kind());
        Ok(if is_declared { learner } else { Box::new(OneAgainstRest(learner)) })
    }

    /// The component's name.
    pub fn name(&self) -> &'static str {
        &self.component.name
    }

    /// The form that [`Spec::parse`] reads, with every default written out.
    pub fn to_table(&self) -> Table {
        let mut table = Table::from_iter([("use".to_owned(), self.name().into())]);
        table.extend(self.params.clone());
        table
    }
}

impl PartialEq for Spec {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.component, other.component) && self.params == other.params
    }
}

impl std::fmt::Debug for Spec {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}", Value::Table(self.to_table()))
    }
}

/// Declares a component: its struct, name, description and parameters, and registers it.
///
/// The struct has a field for each parameter, which only ever holds a checked value, and one for
/// each item of `state`, which starts at its [`Default`]. An underscore in a parameter's name is a
/// hyphen in a config. A component is for two classes, unless its name is followed by its
/// [targets](crate::TargetKind), as in `Scorer "greedy" for Binary | Value`.
///
/// ```
/// use rarefind_core::{Range, Scorer, Step, component};
///
/// component! {
///     /// The row whose decision value is nearest to a target.
///     Scorer "nearest" => struct Nearest {
///         /// The decision value to aim for.
///         target: f64 = 0.5, in Range::between(-1.0, 1.0);
///     }
/// }
///
/// impl Scorer for Nearest {
///     fn score(&self, step: &Step, rows: &[u32], out: &mut [f32]) {
///         step.model().decide(rows, out);
///         out.iter_mut().for_each(|f| *f = -(*f - self.target as f32).abs());
///     }
/// }
/// ```
#[macro_export]
macro_rules! component {
    (
        $(#[doc = $doc:literal])+
        $kind:ident $name:literal $(for $($target:ident)|+)? => $visibility:vis struct $type:ident {
            $(
                $(#[doc = $param_doc:literal])+
                $param:ident: $param_type:ty = $default:expr $(, in $range:expr)?;
            )*
        }
        $(state { $($(#[$state_meta:meta])* $state:ident: $state_type:ty;)+ })?
    ) => {
        $(#[doc = $doc])+
        $visibility struct $type {
            $($(#[doc = $param_doc])+ $param: $param_type,)*
            $($($(#[$state_meta])* $state: $state_type,)+)?
        }

        $crate::inventory::submit! {
            $crate::registry::Registration(|| $crate::Component {
                kind: $crate::Kind::$kind,
                name: $name.to_owned(),
                description: [$($doc.trim()),+].join("\n"),
                targets: None$(.or(Some(vec![$($crate::TargetKind::$target),+])))?
                    .unwrap_or_else(|| vec![$crate::TargetKind::Binary]),
                parameters: vec![$($crate::Param {
                    name: stringify!($param).replace('_', "-"),
                    description: [$($param_doc.trim()),+].join(" "),
                    value_type: <$param_type as $crate::ParamValue>::value_type(),
                    range: None$(.or(Some($range)))?.unwrap_or_default(),
                    default: <$param_type as $crate::ParamValue>::into_value($default),
                }),*],
                build: Box::new(|_params| {
                    Ok($crate::Instance::$kind(Box::new($type {
                        $($param: $crate::anyhow::Context::context(
                            $crate::ParamValue::from_value(
                                _params.get(&stringify!($param).replace('_', "-")),
                            ),
                            concat!("no valid value for ", stringify!($param)),
                        )?,)*
                        $($($state: Default::default(),)+)?
                    })))
                }),
            })
        }
    };
}
