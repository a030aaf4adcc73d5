//! Recall, or the model's quality, as the queries go on.

use super::Figure;
use super::axis::Axis;
use super::chart::{Chart, Point};
use rarefind_core::Goal;
use rarefind_experiment::{Cell, Estimate, Measure, Quality, Run, Simulation};

/// The most points on a curve, so that a page's size does not grow with the budget.
const MOST_POINTS: usize = 160;

/// The curves of some cells, each with its style. There are none without a query.
pub(crate) fn draw(simulation: &Simulation, cells: &[(usize, &Cell)]) -> Vec<Figure> {
    let runs = || cells.iter().flat_map(|(_, cell)| &cell.runs);
    let Some(longest) =
        runs().max_by_key(|run| run.queries.len()).filter(|run| !run.queries.is_empty())
    else {
        return Vec::new();
    };
    let curves = Curves { simulation, cells, last: longest.queries.len() };
    let recall = (simulation.protocol.goal == Goal::Find && longest.pool.positives > 0)
        .then(|| curves.recall(longest));
    recall
        .into_iter()
        .chain((!longest.curves.is_empty()).then(|| curves.quality(longest)))
        .collect()
}

struct Curves<'a> {
    simulation: &'a Simulation,
    cells: &'a [(usize, &'a Cell)],
    last: usize,
}

impl Curves<'_> {
    fn recall(&self, any: &Run) -> Figure {
        let (positives, rows, last) =
            (any.pool.positives as f64, any.pool.rows() as f64, self.last as f64);
        let found =
            |run: &Run, queries| run.found_at.partition_point(|&query| query <= queries) as f64;
        let series = self.series(0, |run, queries| {
            (run.pool.positives > 0).then(|| found(run, queries) / run.pool.positives as f64)
        });
        let (knee, most) = (positives.min(last), (last / positives).min(1.0));
        let mut chart = self.chart(Axis::around("recall", [0.0, most].into_iter()), &series);
        chart.line("best possible", "line ideal", [[0.0, 0.0], [knee, most], [last, most]]);
        chart.line("random order", "line chance", [[0.0, 0.0], [last, last / rows]]);
        let caption = self.caption(match self.simulation.protocol.top {
            Some(_) => "The share of the best rows found, besides any starting rows",
            None => "The share of the positives found",
        });
        chart.finish("recall".to_owned(), &self.simulation.name, caption)
    }

    fn quality(&self, any: &Run) -> Figure {
        let quality = self.simulation.main_quality();
        let batch = self.simulation.protocol.batch.queries(any.pool);
        let series = self.series(batch.min(self.last), |run, queries| {
            let curve = run.curves.get(&quality)?;
            let done = if queries >= run.queries.len() { curve.len() } else { queries / batch };
            curve.get(done.checked_sub(1)?).map(|&value| f64::from(value))
        });
        let means = series.iter().flatten().map(|point| point.mean);
        let measure = Measure::Final(quality);
        let best = if quality.is_error() { 0.0 } else { 1.0 };
        let axis = Axis::around(&measure.title(), means.chain([0.0, best]));
        let mut chart = self.chart(axis, &series);
        let level = |height: f64| [[0.0, height], [self.last as f64, height]];
        chart.line("best possible", "line ideal", level(best));
        if quality == Quality::Mcc {
            chart.line("random guessing", "line chance", level(0.0));
        }
        let caption = self.caption(match quality {
            Quality::Mcc => "The classifier's Matthews correlation",
            Quality::Rmse => "The regression's root mean squared error",
            _ => "The classifier's accuracy",
        });
        chart.finish(measure.to_string(), &self.simulation.name, caption)
    }

    fn caption(&self, subject: &str) -> String {
        match self.simulation.protocol.repeats {
            1 => format!("{subject}, in one repeat."),
            _ => format!("{subject}, with 95% confidence bands."),
        }
    }

    /// For each cell, the mean of a value over its runs. A run that has ended keeps its last value.
    fn series(&self, first: usize, value: impl Fn(&Run, usize) -> Option<f64>) -> Vec<Vec<Point>> {
        let stride = self.last.div_ceil(MOST_POINTS);
        let of_cell = |(_, cell): &(usize, &Cell)| {
            let steps = (first..self.last).step_by(stride).chain([self.last]);
            Point::series(steps.filter_map(|queries| {
                let values: Vec<f64> =
                    cell.runs.iter().filter_map(|run| value(run, queries)).collect();
                Some((queries as f64, Estimate::of(&values)?))
            }))
        };
        self.cells.iter().map(of_cell).collect()
    }

    fn chart(&self, y: Axis, series: &[Vec<Point>]) -> Chart {
        let mut chart = Chart::new(Axis::queries(self.last), y, 250.0);
        for ((style, cell), points) in self.cells.iter().zip(series) {
            chart.curve(&cell.contender.name, *style, points);
        }
        chart
    }
}
