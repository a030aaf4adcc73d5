//! Every component conforms, and a loaded one does just what its linked twin does.

use crate::library::{LIBRARY, scratch};
use rarefind::{
    Answer, DataKind, Entry, Goal, Kind, Matrix, Pool, Reason, Seed, Session, Settings, Situation,
    Spec, Strategy, Table, Target, TargetKind, Verdict, conformance, plugin, registry,
};

fn scorer(settings: &str) -> Spec {
    Spec::parse(Kind::Scorer, &settings.parse().unwrap()).unwrap()
}

#[test]
fn every_component_conforms_linked_or_loaded() {
    plugin::load(&*LIBRARY).unwrap();
    let all = Kind::ALL.iter().flat_map(|&kind| registry::components(kind));
    // The embedding needs a model to be downloaded.
    let all: Vec<_> = all.filter(|component| component.name != "embedding").collect();
    assert!(all.len() > 40);
    let faults = all.iter().filter_map(|component| {
        let spec = Spec::named(component.kind, &component.name).unwrap();
        Some(format!("{:#}", conformance::examine(&spec).err()?))
    });
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn conformance_names_each_fault() {
    for (fault, words) in [
        ("infinite", "is inf"),
        ("company", "among others"),
        ("global", "run again"),
        ("ceiling", "above its ceiling"),
        ("rise", "`Follows::Decision` allows"),
        ("one-class", "from no labels: a positive"),
    ] {
        let spec = scorer(&format!("{{ use = 'faulty', fault = '{fault}' }}"));
        let message = format!("{:#}", conformance::examine(&spec).unwrap_err());
        assert!(message.contains(words), "{message}");
    }
}

/// A search in which each `@` of the strategy is `suffix`.
fn search(strategy: &str, suffix: &str) -> (Vec<Entry>, Vec<Verdict>, Vec<Reason>) {
    // Large enough for the loop to skip rows by a linear model's weights.
    const ROWS: usize = 3000;
    let cell = |at: usize| Seed(at as u64).unit() as f32;
    let mut table = Table::from_matrix(Matrix::dense(ROWS, 3, (0..3 * ROWS).map(cell).collect()));
    table.numbers.as_mut().unwrap().names = ["a", "b", "c"].map(String::from).into();
    let situation =
        Situation { goal: Goal::Find, data: DataKind::Table, target: TargetKind::Binary };
    let strategy = Strategy::from_toml(&strategy.replace('@', suffix), situation).unwrap();
    let pool = Pool::build(&strategy, table, ROWS).unwrap();
    let settings = Settings { seed: 7, budget: Some(60), candidates: None, target: Target::Binary };
    let mut session = Session::new(&strategy, pool, settings).unwrap();
    let stopper = format!("{{ use = 'drought{suffix}', window = 5, rate = 0.5 }}");
    let stopper = Spec::parse(Kind::Stopper, &stopper.parse().unwrap()).unwrap().stopper().unwrap();
    let mut verdicts = Vec::new();
    for round in 0..20 {
        for query in session.ask(1 + round % 3).unwrap() {
            let label = cell(3 * query.row as usize) + cell(query.row as usize) > 1.2;
            let answer = if query.row % 7 == 0 { Answer::Skip } else { label.into() };
            session.tell(query.row, answer).unwrap();
        }
        if round == 10 {
            session.undo().unwrap();
        }
        verdicts.push(stopper.assess(&session.draws()));
        assert_eq!(stopper.stops(&session.draws()), verdicts[round].stop);
    }
    (session.history().to_vec(), verdicts, session.explain(0, 3).unwrap())
}

#[test]
fn the_same_source_gives_the_same_search_linked_or_loaded() {
    plugin::load(&*LIBRARY).unwrap();
    for strategy in [
        "scorer = 'boltzmann@'",
        "scorer = 'greedy' \n learner = { use = 'rocchio@', gamma = 0.3 }",
        "scorer = 'boltzmann@' \n learner = 'rocchio@'",
        "arms = ['greedy', 'random'] \n policy = 'thompson@' \n reward = 'windfall@'",
        "scorer = { use = 'probe@', offset = 0.1 }",
        "scorer = 'probe@' \n learner = 'gaussian-process'",
        "scorer = { use = 'probe@', end = 'front' } \n learner = 'probe@'",
        "arms = ['probe', 'greedy'] \n learner = 'probe@' \n policy = 'exp3' \n reward = 'probe@'",
    ] {
        let linked = search(strategy, "");
        assert!(linked.0.len() > 30);
        assert_eq!(linked, search(strategy, "-loaded"), "{strategy}");
    }
}

#[test]
fn loading_a_file_again_does_nothing() {
    plugin::load(&*LIBRARY).unwrap();
    plugin::load(scratch().join("../plugins").join(LIBRARY.file_name().unwrap())).unwrap();
    assert_eq!(plugin::loaded(), [LIBRARY.canonicalize().unwrap()]);
}
