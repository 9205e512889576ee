//! Subtracts one formatted source from another, item by item and row by row. Indentation gives the structure.

use std::collections::HashSet;

/// An item, a member or a row, with the comments before it and all that it encloses.
#[derive(Clone, Copy)]
struct Block<'a> {
    lines: &'a [&'a str],
    /// The first line that is no comment or attribute.
    head: usize,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn blocks<'a>(mut lines: &'a [&'a str]) -> Vec<Block<'a>> {
    let mut found = Vec::new();
    while !lines.is_empty() {
        let is_note = |line: &&str| {
            ["///", "#["]
                .iter()
                .any(|mark| line.trim_start().starts_with(mark))
        };
        let head = lines
            .iter()
            .position(|line| !is_note(line))
            .unwrap_or(lines.len() - 1);
        let goes_on = |line: &&&str| {
            let text = line.trim_start();
            indent(line) > indent(lines[head])
                || text.starts_with(['}', ']', ')', '>', '{'])
                || text == "where"
        };
        let (own, rest) =
            lines.split_at(head + 1 + lines[head + 1..].iter().take_while(goes_on).count());
        found.push(Block { lines: own, head });
        lines = rest;
    }
    found
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// Whether it is a name such as `O12`, which emitters give to what they write once for many rows.
fn is_numbered(word: &str) -> bool {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    stem.len() < word.len()
        && !stem.is_empty()
        && stem
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}

impl<'a> Block<'a> {
    /// Its text, but for what changes when others are added: layout, and the numbers in numbered names.
    fn key(self) -> String {
        let plain = |word: &'a str| {
            if is_numbered(word) {
                word.trim_end_matches(char::is_numeric)
            } else {
                word
            }
        };
        self.lines
            .iter()
            .flat_map(|line| words(line))
            .map(plain)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The name of a constant or a static.
    fn name(self) -> Option<&'a str> {
        let mut words = words(self.lines[self.head])
            .skip_while(|word| ["pub", "crate", "super"].contains(word));
        words
            .next()
            .filter(|word| ["const", "static"].contains(word))
            .and(words.next())
            .filter(|word| *word != "fn")
    }

    /// A row is known by its text, but an arm by its function and its pattern: what it gives may be a row's number.
    fn key_in(self, scope: &str) -> String {
        match self.lines[self.head].split_once(" =>") {
            Some((pattern, _)) => format!("{scope} {}", pattern.trim()),
            None => self.key(),
        }
    }

    /// The function that its members are in, if any; `outer` is the one that it is in itself.
    fn scope(self, outer: &'a str) -> &'a str {
        words(self.lines[self.head])
            .skip_while(|word| *word != "fn")
            .nth(1)
            .unwrap_or(outer)
    }

    /// The members of a module or an `impl`, or the rows of a table or of a function that is one `match`.
    fn members(self) -> Option<&'a [&'a str]> {
        let head = self.lines[self.head].trim();
        let is_table =
            self.name().is_some_and(|name| !is_numbered(name)) || head == "&[" || head == "[";
        let is_scope = words(head)
            .take(3)
            .any(|word| word == "mod" || word == "impl");
        let [members @ .., last] = &self.lines[self.head + 1..] else {
            return None;
        };
        let is_closed = indent(last) == indent(self.lines[self.head]);
        let is_match = |line: &str| words(line).any(|word| word == "match") && line.ends_with('{');
        let is_lookup = is_match(head)
            || words(head).any(|it| it == "fn") && members.first().is_some_and(|it| is_match(it));
        (is_closed && (is_table || is_scope || is_lookup)).then_some(members)
    }
}

fn collect_keys(lines: &[&str], scope: &str, keys: &mut HashSet<String>) {
    for block in blocks(lines) {
        keys.insert(block.key_in(scope));
        block
            .members()
            .into_iter()
            .for_each(|members| collect_keys(members, block.scope(scope), keys));
    }
}

fn prune<'a>(block: Block<'a>, scope: &'a str, known: &HashSet<String>) -> Vec<&'a str> {
    if known.contains(&block.key_in(scope)) {
        return Vec::new();
    }
    let Some(members) = block.members() else {
        return block.lines.to_vec();
    };
    let new: Vec<_> = blocks(members)
        .into_iter()
        .flat_map(|member| prune(member, block.scope(scope), known))
        .collect();
    if new.is_empty() {
        new
    } else {
        [
            &block.lines[..=block.head],
            &new,
            &block.lines[block.lines.len() - 1..],
        ]
        .concat()
    }
}

/// What `source` has and `base` lacks, with the scopes around it and the shared constants that it names.
pub(super) fn added(source: &str, base: &str) -> String {
    let mut known = HashSet::new();
    collect_keys(&base.lines().collect::<Vec<_>>(), "", &mut known);
    let lines: Vec<_> = source.lines().collect();
    let items = blocks(&lines);
    let mut shown: Vec<_> = items.iter().map(|item| prune(*item, "", &known)).collect();
    loop {
        let used: HashSet<_> = shown
            .iter()
            .flatten()
            .flat_map(|line| words(line))
            .filter(|it| is_numbered(it))
            .collect();
        let is_missing = |at: &usize| {
            shown[*at].is_empty() && items[*at].name().is_some_and(|it| used.contains(it))
        };
        match (0..items.len()).find(is_missing) {
            Some(at) => shown[at] = items[at].lines.to_vec(),
            None => {
                return shown
                    .into_iter()
                    .flatten()
                    .flat_map(|line| [line, "\n"])
                    .collect();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::added;

    #[test]
    fn new_rows_come_with_their_table_and_the_constants_they_name() {
        let base = "static T: [Row; 1] = [\n    row(\"a\", N0),\n];\nconst N0: u8 = 7;\nconst N1: u8 = 8;\n";
        let source = "static T: [Row; 2] = [\n    row(\"b\", N0),\n    row(\"a\", N1),\n];\nconst N0: u8 = 8;\nconst N1: u8 = 7;\n";
        assert_eq!(
            added(source, base),
            "static T: [Row; 2] = [\n    row(\"b\", N0),\n];\nconst N0: u8 = 8;\n"
        );
    }

    #[test]
    fn a_new_member_keeps_its_comment_and_all_its_lines() {
        let old = "    /// Doc.\n    fn a() {\n        same();\n    }\n";
        let new = "    /// Doc.\n    fn b() {\n        same();\n    }\n";
        let within = |members: &str| format!("impl X {{\n{members}}}\n");
        assert_eq!(
            added(&within(&format!("{old}{new}")), &within(old)),
            within(new)
        );
        assert_eq!(added(&within(old), &within(old)), "");
    }
}
