//! The LaTeX in the fields of BibTeX.

use unicode_normalization::UnicodeNormalization;

/// Commands that put a mark on the next letter.
const ACCENTS: &[(&str, char)] = &[
    ("`", '\u{300}'),
    ("'", '\u{301}'),
    ("^", '\u{302}'),
    ("~", '\u{303}'),
    ("=", '\u{304}'),
    ("u", '\u{306}'),
    (".", '\u{307}'),
    ("\"", '\u{308}'),
    ("r", '\u{30a}'),
    ("H", '\u{30b}'),
    ("v", '\u{30c}'),
    ("d", '\u{323}'),
    ("c", '\u{327}'),
    ("k", '\u{328}'),
];

/// Each command that stands for a character, followed by it.
const SYMBOLS: &str = "ss ß o ø O Ø l ł L Ł aa å AA Å ae æ AE Æ oe œ OE Œ i ı j ȷ dj đ DJ Đ \
    textbackslash \\ textbraceleft { textbraceright } textasciitilde ~ textasciicircum ^ \
    textless < textgreater > textbar | textunderscore _ textendash – textemdash — \
    textquoteright ’ textquoteleft ‘ textquotesingle ' textquotedblleft “ textquotedblright ” \
    textdegree ° textcopyright © copyright © textregistered ® texttrademark ™ textpm ± textmu µ \
    pm ± times × leq ≤ le ≤ geq ≥ ge ≥ sim ~ approx ≈ ldots … alpha α beta β gamma γ delta δ \
    epsilon ε eta η theta θ kappa κ lambda λ mu μ pi π rho ρ sigma σ tau τ phi φ chi χ omega ω \
    Delta Δ Sigma Σ Omega Ω";

/// Commands that change only the look of their text.
const STYLES: &str = "emph textit textbf textsc textrm texttt textsl textsuperscript textsubscript \
    mathrm mathit mathbf text mbox it em bf sc rm url ensuremath";

/// The text that some LaTeX prints. A command that is not known here stays as it is written.
///
/// Databases put raw text in their fields as often as LaTeX, so `%`, `&`, a `~` that ties
/// no words and a `$` that opens no formula stay too.
pub(crate) fn plain(latex: &str) -> String {
    let (mut text, mut rest) = (String::with_capacity(latex.len()), latex);
    let (mut accent, mut in_formula) = (None, false);
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        let letter = match first {
            '{' | '}' => continue,
            '$' if in_formula || opens_formula(rest) => {
                in_formula = !in_formula;
                continue;
            }
            '~' if is_tie(&text, rest) => ' ',
            '-' if rest.starts_with('-') => {
                let is_long = rest.starts_with("--");
                rest = &rest[1 + usize::from(is_long)..];
                if is_long { '—' } else { '–' }
            }
            '\\' => match command(&mut rest) {
                Command::Accent(mark) => {
                    accent = Some(mark);
                    continue;
                }
                Command::Nothing => continue,
                // An accent goes on a dotless i.
                Command::Letter('ı') if accent.is_some() => 'i',
                Command::Letter(letter) => letter,
                Command::Unknown(written) => {
                    text += "\\";
                    text += written;
                    continue;
                }
            },
            _ => first,
        };
        match accent.take() {
            Some(mark) => text.extend([letter, mark].into_iter().nfc()),
            None => text.push(letter),
        }
    }
    text
}

enum Command<'a> {
    Accent(char),
    Letter(char),
    Nothing,
    Unknown(&'a str),
}

/// Takes the command that follows a backslash.
fn command<'a>(rest: &mut &'a str) -> Command<'a> {
    let letters = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
    let sign = rest.chars().next().map_or(0, char::len_utf8);
    let whole = *rest;
    let (name, after) = whole.split_at(letters.max(sign));
    // Spaces after a command of letters only end its name.
    *rest = if letters > 0 { after.trim_start_matches(' ') } else { after };
    if let Some(&(_, mark)) = ACCENTS.iter().find(|accent| accent.0 == name) {
        if let Some(after) = rest.strip_prefix("{}").filter(|_| letters == 0) {
            *rest = after;
            return name.chars().next().map_or(Command::Nothing, Command::Letter);
        }
        return Command::Accent(mark);
    }
    match name.chars().next() {
        Some('\\' | ',' | ';') => return Command::Letter(' '),
        Some('-' | '/') | None => return Command::Nothing,
        Some(sign) if letters == 0 => return Command::Letter(sign),
        Some(_) => {}
    }
    let mut symbols = SYMBOLS.split(' ').skip_while(|word| *word != name);
    if let Some(letter) = symbols.nth(1).and_then(|word| word.chars().next()) {
        return Command::Letter(letter);
    }
    if STYLES.split(' ').any(|style| style == name) {
        return Command::Nothing;
    }
    // With its argument in braces, which would otherwise run into its name.
    let argument = after.bytes().take(100).position(|byte| byte == b'}');
    let argument = argument.filter(|_| after.starts_with('{')).map_or(0, |end| end + 1);
    *rest = &after[argument..];
    Command::Unknown(&whole[..name.len() + argument])
}

/// Whether a `~` is the space in `J.~Roe` or `et~al.`, and does not mean "about".
fn is_tie(before: &str, after: &str) -> bool {
    before.ends_with(|letter: char| letter.is_alphabetic() || letter == '.')
        && after.starts_with(|letter: char| letter.is_alphanumeric())
}

/// Whether what follows a `$` is a short formula, and not a price.
fn opens_formula(rest: &str) -> bool {
    let end = rest.bytes().take(80).position(|byte| byte == b'$');
    end.is_some_and(|end| {
        !rest.starts_with(|letter: char| letter.is_ascii_digit()) || rest[..end].contains('\\')
    })
}

/// LaTeX that prints a line of text, and in which no command can run.
pub(crate) fn escaped(text: &str) -> String {
    let (mut latex, mut before) = (String::with_capacity(text.len()), '\n');
    for letter in text.chars() {
        match letter {
            '\\' => latex += "\\textbackslash{}",
            // BibTeX counts braces even after a backslash.
            '{' => latex += "\\textbraceleft{}",
            '}' => latex += "\\textbraceright{}",
            '~' => latex += "\\textasciitilde{}",
            '^' => latex += "\\textasciicircum{}",
            '&' | '%' | '$' | '#' | '_' => latex.extend(['\\', letter]),
            '-' if before == '-' => latex += "{}-",
            '@' if before == '\n' => latex += "{@}",
            _ => latex.push(letter),
        }
        before = letter;
    }
    latex
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_what_latex_prints() {
        for (latex, text) in [
            (r#"M{\"u}ller, Garc\'{\i}a, \c{C}elik, \v Safa\v{r}"#, "Müller, García, Çelik, Šafař"),
            (
                r"{\AA}ngstr{\o}m, Gro\ss{} {{DNA}} in \emph{E. coli}",
                "Ångstrøm, Groß DNA in E. coli",
            ),
            (r"TNF-$\alpha$ at 5\% \& p $<$ 0.05, 1990--95", "TNF-α at 5% & p < 0.05, 1990–95"),
            (r"from $5 to $10, ~3% & \~{}4", "from $5 to $10, ~3% & ~4"),
            ("J.~Roe et~al.", "J. Roe et al."),
            (r"\odd{x} and \odd y", r"\odd{x} and \odd y"),
        ] {
            assert_eq!(plain(latex), text);
        }
    }

    #[test]
    fn any_text_comes_back() {
        let text = r"@a \input{b} } { ~^ $x$ #1 a_b 5% & c--d---e é";
        assert_eq!(plain(&escaped(text)), text);
    }
}
