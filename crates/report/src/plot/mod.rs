//! The figures, as SVG.

pub(crate) mod arms;
mod axis;
mod chart;
mod contour;
pub(crate) mod critical;
pub(crate) mod curves;
pub(crate) mod map;
pub(crate) mod sweeps;

use maud::{Markup, PreEscaped, html};

/// The look of every figure on white. It has no CSS variables, which PDF converters do not know.
pub(crate) const STYLE: &str = include_str!("../../assets/plot.css");
/// The number of series that colour and dashes tell apart.
pub(crate) const SERIES: usize = 8;
/// How a figure's own file starts, by which an outdated one is recognised.
pub(crate) const SIGNATURE: &str = "<!-- A figure from rarefind. -->\n";

/// One figure.
pub(crate) struct Figure {
    /// What it shows, for its file's name.
    pub kind: String,
    pub caption: String,
    size: [f64; 2],
    body: Markup,
}

impl Figure {
    /// Whether it needs the page's whole width.
    pub fn is_wide(&self) -> bool {
        self.size[0] > chart::WIDTH
    }

    /// The figure within a page that has [`STYLE`].
    pub fn inline(&self) -> Markup {
        self.svg(html! {})
    }

    /// The figure as a file of its own.
    pub fn standalone(&self) -> String {
        let extras =
            html! { style { (PreEscaped(STYLE)) } rect width="100%" height="100%" fill="#fff" {} };
        format!("{SIGNATURE}{}\n", self.svg(extras).0)
    }

    fn svg(&self, extras: Markup) -> Markup {
        let [width, height] = self.size.map(f64::ceil);
        html! {
            svg.plot xmlns="http://www.w3.org/2000/svg" role="img" width=(width) height=(height)
                viewBox={ "0 0 " (width) " " (height) } {
                title { (printable(&self.caption)) }
                (extras)
                (self.body)
            }
        }
    }
}

/// XML has no way to hold most control characters.
fn printable(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        " ",
    )
}

/// A name that is short enough to draw. It keeps every `parameter=value` of a sweep.
fn shortened(name: &str) -> String {
    let family_end = name.find('=').and_then(|equals| name[..equals].rfind(' '));
    let (family, swept) = name.split_at(family_end.unwrap_or(name.len()));
    let words = [family].into_iter().chain(swept.split_whitespace());
    words.map(without_middle).collect::<Vec<_>>().join(" ")
}

/// The words of a text, in lines no wider than this.
fn wrapped(text: &str, width: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if text_width(line) + text_width(word) < width => {
                *line = format!("{line} {word}");
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

fn without_middle(name: &str) -> String {
    const KEPT_AT_EACH_END: usize = 18;
    let letters: Vec<char> = printable(name).chars().collect();
    if letters.len() <= 2 * KEPT_AT_EACH_END + 1 {
        return letters.into_iter().collect();
    }
    let (head, tail) = (&letters[..KEPT_AT_EACH_END], &letters[letters.len() - KEPT_AT_EACH_END..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

/// About how wide a text is drawn.
fn text_width(text: &str) -> f64 {
    text.chars().map(|letter| if letter < '\u{2e80}' { 6.6 } else { 12.0 }).sum()
}

/// A coordinate, no finer than can be seen.
fn round(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}

/// The path through some points.
fn through(points: impl IntoIterator<Item = [f64; 2]>) -> String {
    let pairs: Vec<String> =
        points.into_iter().map(|[x, y]| format!("{},{}", round(x), round(y))).collect();
    format!("M{}", pairs.join(" "))
}

/// Text that is anchored at its `start`, `middle` or `end`.
fn label(class: &str, anchor: &str, [x, y]: [f64; 2], text: &str) -> Markup {
    html! { text class=(class) text-anchor=(anchor) x=(round(x)) y=(round(y)) { (printable(text)) } }
}

/// Names with their swatches, in as many lines as they need, and the height of those lines.
/// A swatch is drawn around the origin, and is at most 24 wide.
fn legend(items: &[(String, Markup)], [left, top]: [f64; 2], right: f64) -> (Markup, f64) {
    const LINE: f64 = 19.0;
    let (mut x, mut y) = (left, top);
    let placed = items.iter().map(|(name, swatch)| {
        let name = shortened(name);
        let width = 30.0 + text_width(&name);
        let lines = wrapped(&name, right - left - 36.0);
        if x > left && x + width > right {
            (x, y) = (left, y + LINE);
        }
        let item = html! {
            g transform={ "translate(" (round(x + 12.0)) " " (y) ")" } {
                (swatch)
                @for (place, line) in lines.iter().enumerate() {
                    (label("ink", "start", [18.0, 4.0 + LINE * place as f64], line))
                }
            }
        };
        x += width + 14.0;
        y += LINE * (lines.len() - 1) as f64;
        item
    });
    let placed: Vec<Markup> = placed.collect();
    (html! { @for item in placed { (item) } }, y - top + LINE)
}
