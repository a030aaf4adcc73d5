//! Reading, overriding and checking strategies.

use super::*;
use rarefind_core::{TargetKind, registry, strategy};

#[test]
fn every_built_in_strategy_survives_being_written_out() {
    use DataKind::*;
    for (name, _) in registry::strategies() {
        for goal in [Goal::Find, Goal::Learn] {
            for data in [Table, Text, TextAndVectors, Fingerprints, Vectors] {
                let strategy =
                    Strategy::named(name, Situation { goal, data, target: TargetKind::Binary })
                        .unwrap();
                assert_eq!(Strategy::parse(&strategy.to_table()).unwrap(), strategy, "{name}");
            }
        }
    }
}

#[test]
fn overrides_keep_other_parameters_unless_the_component_changes() {
    let changed = |settings: &[&str]| {
        let mut table = strategy::expand(strategy::builtin("ucb").unwrap(), FIND).unwrap();
        for setting in settings {
            let (key, value) = strategy::parse_setting(setting).unwrap();
            strategy::set(&mut table, &key, value).unwrap();
        }
        Strategy::parse(&table).unwrap()
    };
    let learner = changed(&["learner.c=4", "learner.loss=hinge"]).models[0].learner.to_table();
    assert_eq!((learner["c"].as_float(), learner["loss"].as_str()), (Some(4.0), Some("hinge")));
    assert_eq!(changed(&["scorer=greedy"]), Strategy::named("greedy", FIND).unwrap());
}

#[test]
fn faults_name_the_key_and_the_cause() {
    let cases = [
        ("scorer = 'gredy'", "scorer: unknown scorer `gredy`; did you mean `greedy`?"),
        ("scoer = 'greedy'", "scoer: unknown key `scoer`; did you mean `scorer`?"),
        (
            "base = 'ucb'\nscorer.alpah = 1",
            "scorer.alpah: unknown `ucb` parameter `alpah`; did you mean `alpha`?",
        ),
        ("base = 'ucb'\nlearner.c = nan", "learner.c: must be a number from 1e-9 to 1e9, not nan"),
        ("base = 'rtg'\npolicy.epsilon = 2", "policy.epsilon: must be a number from 0 to 1, not 2"),
        ("arms = ['greedy', 'ucb']", "policy: is needed to choose among several arms"),
        ("base = 'rtg'\npolicy = 'ucb1'", "policy: `ucb1` learns from rewards: add a `reward`"),
        (
            "arms = [{ use = 'greedy', models = ['mian'] }]",
            "arms.0: unknown model `mian`; did you mean `main`?",
        ),
    ];
    for (text, message) in cases {
        assert_eq!(Strategy::from_toml(text, FIND).unwrap_err().to_string(), message);
    }
    let refusal = Session::check(&Strategy::named("rtg", FIND).unwrap(), None).unwrap_err();
    assert_eq!(format!("{refusal:#}"), "the policy `explore-first`: it needs a budget");
}
