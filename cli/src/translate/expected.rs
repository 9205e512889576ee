//! `--verify-diagnostics`: the errors that `// expected-error {{…}}` comments announce.

use spirv_ops::diagnostic::TextError;

/// One comment.
pub struct Expectation<'t> {
    severity: &'t str,
    /// Where the comment stands, counted from 1.
    pub own_line: usize,
    /// The line that it speaks of, unless any will do.
    line: Option<usize>,
    text: &'t str,
    /// Whether `{{…}}` inside the text stands for anything.
    has_gaps: bool,
    is_met: bool,
}

pub struct Expectations<'t>(Vec<Expectation<'t>>);

impl<'t> Expectation<'t> {
    /// `expected-SEVERITY[-re] [@PLACE] {{TEXT}}`, and the place.
    fn read(own_line: usize, line: &'t str) -> Option<(Self, &'t str)> {
        let (_, rest) = line.split_once("//")?.1.split_once("expected-")?;
        let (head, text) = rest.split_once("{{")?;
        let (text, _) = text.rsplit_once("}}")?;
        let (kind, place) = head.split_once('@').unwrap_or((head, ""));
        let kind = kind.trim();
        let severity = kind.strip_suffix("-re").unwrap_or(kind);
        let is_known = ["error", "warning", "note", "remark"].contains(&severity);
        let has_gaps = severity != kind;
        let expectation = Self {
            severity,
            own_line,
            line: None,
            text,
            has_gaps,
            is_met: false,
        };
        is_known.then_some((expectation, place.trim()))
    }

    fn matches(&self, error: &TextError) -> bool {
        let mut rest = error.message();
        let mut find = |piece: &str| {
            rest.split_once(piece)
                .map(|(_, after)| rest = after)
                .is_some()
        };
        let has_text = match self.has_gaps {
            true => self
                .text
                .split("{{")
                .all(|it| find(it.rsplit("}}").next().unwrap_or(it))),
            false => find(self.text),
        };
        has_text && self.severity == "error" && self.line.is_none_or(|line| line == error.line())
    }

    pub fn complaint(&self) -> String {
        format!(
            "expected {} \"{}\" was not produced",
            self.severity, self.text
        )
    }
}

impl<'t> Expectations<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut all: Vec<Expectation> = Vec::new();
        // `@above` and `@below` pass over other such comments.
        let mut above = 0;
        let mut waiting = Vec::new();
        for (number, line) in (1..).zip(text.lines()) {
            let Some((mut expectation, place)) = Expectation::read(number, line) else {
                above = number;
                waiting
                    .drain(..)
                    .for_each(|index: usize| all[index].line = Some(number));
                continue;
            };
            expectation.line = match place {
                "unknown" => None,
                "above" => Some(above),
                _ => Some(number.saturating_add_signed(place.parse().unwrap_or(0))),
            };
            waiting.extend((place == "below").then_some(all.len()));
            all.push(expectation);
        }
        Self(all)
    }

    /// Whether the error is announced.
    pub fn meet(&mut self, error: &TextError) -> bool {
        let found = self.0.iter_mut().find(|it| !it.is_met && it.matches(error));
        found.map(|expectation| expectation.is_met = true).is_some()
    }

    pub fn unmet(&self) -> impl Iterator<Item = &Expectation<'t>> {
        self.0.iter().filter(|expectation| !expectation.is_met)
    }
}
