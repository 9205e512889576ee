//! `spirv-ops explain` for the rules of the verifier.

use anyhow::{Result, bail};
use spirv_ops::verify::Rule;
use std::collections::BTreeSet;

/// How many of a rule's VUIDs are shown, unless one was asked for.
const MAX_VUIDS: usize = 12;

/// Every rule, a line each.
pub fn list() -> String {
    let mut rules: Vec<_> = Rule::all().collect();
    rules.sort_by_key(|rule| rule.id());
    let width = rules
        .iter()
        .map(|rule| rule.id().len())
        .max()
        .unwrap_or_default();
    let line = |rule: &Rule| format!("{:width$}  {}\n", rule.id(), rule.statement());
    rules.into_iter().map(line).collect()
}

/// A description of the rule with this id, or of each that checks this VUID. A VUID may be given by
/// its five digits alone.
pub fn find(query: &str) -> Result<Vec<String>> {
    if let Some(rule) = Rule::named(&query.replace('-', "_")) {
        return Ok(vec![describe(rule, rule.vuids().collect())]);
    }
    let vuid = query.trim_matches(['[', ']']);
    let is_asked =
        |own: &&str| own.eq_ignore_ascii_case(vuid) || own.rsplit('-').next() == Some(vuid);
    let mut found = Vec::new();
    for rule in Rule::all() {
        let vuids: BTreeSet<_> = rule.vuids().filter(is_asked).collect();
        if !vuids.is_empty() {
            found.push(describe(rule, vuids));
        }
    }
    if found.is_empty() && vuid.starts_with("VUID-") {
        bail!("no rule checks {vuid:?}; `explain --rules` lists the rules");
    }
    Ok(found)
}

fn describe(rule: &Rule, vuids: BTreeSet<&str>) -> String {
    let mut text = format!("{}\n  {}\n", rule.id(), rule.statement());
    text += &format!("  category     {}\n", rule.category());
    text += &format!("  environment  {}\n", rule.client().unwrap_or("any"));
    if rule.is_pedantic() {
        text += "  severity     a warning, and an error with --pedantic\n";
    }
    for vuid in vuids.iter().take(MAX_VUIDS) {
        text += &format!("  vuid         {vuid}\n");
    }
    if vuids.len() > MAX_VUIDS {
        text += &format!("               and {} more\n", vuids.len() - MAX_VUIDS);
    }
    text
}
