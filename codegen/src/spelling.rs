//! Suggestions for misspelt names.

const MOST_SUGGESTIONS: usize = 4;

/// `; did you mean A or B?`, or nothing if no candidate is near.
pub(crate) fn suggestion(name: &str, candidates: &mut dyn Iterator<Item = &str>) -> String {
    let mut least = (name.len() / 3).clamp(1, 3);
    let mut nearest = Vec::new();
    for candidate in candidates {
        if candidate.len().abs_diff(name.len()) > least {
            continue;
        }
        let distance = distance(name, candidate);
        if distance < least {
            least = distance;
            nearest.clear();
        }
        if distance == least && !nearest.contains(&candidate) {
            nearest.push(candidate);
        }
    }
    nearest.truncate(MOST_SUGGESTIONS);
    did_you_mean(&nearest)
}

/// Says that the text is none of a few choices, and gives the nearest of them, or else all.
pub(crate) fn not_among(what: &str, text: &str, choices: &[&str]) -> String {
    let mut advice = suggestion(text, &mut choices.iter().copied());
    if advice.is_empty() {
        advice = format!("; expected one of {}", choices.join(", "));
    }
    format!("unknown {what} {text:?}{advice}")
}

pub(crate) fn did_you_mean(names: &[&str]) -> String {
    if names.is_empty() {
        return String::new();
    }
    format!("; did you mean {}?", names.join(" or "))
}

/// How many letters must be added, dropped, replaced or swapped with a neighbour. Case is free.
pub(crate) fn distance(first: &str, second: &str) -> usize {
    strsim::osa_distance(&first.to_ascii_lowercase(), &second.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::suggestion;

    #[test]
    fn only_the_nearest_names_are_suggested() {
        let suggest = |name| suggestion(name, &mut ["Int8", "Int64", "Float64"].into_iter());
        assert_eq!(suggest("Int46"), "; did you mean Int64?");
        assert_eq!(suggest("float64"), "; did you mean Float64?");
        assert_eq!(suggest("Shader"), "");
    }
}
