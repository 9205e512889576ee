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

pub(crate) fn did_you_mean(names: &[&str]) -> String {
    if names.is_empty() {
        return String::new();
    }
    format!("; did you mean {}?", names.join(" or "))
}

/// How many letters must be added, dropped, replaced or swapped with a neighbour. Case is free.
pub(crate) fn distance(first: &str, second: &str) -> usize {
    let first = first.to_ascii_lowercase().into_bytes();
    let second = second.to_ascii_lowercase().into_bytes();
    let mut before_last = Vec::new();
    let mut last: Vec<usize> = (0..=second.len()).collect();
    for (i, &own) in first.iter().enumerate() {
        let mut row = vec![i + 1];
        for (j, &other) in second.iter().enumerate() {
            let replaced = last[j] + usize::from(own != other);
            let mut least = replaced.min(last[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && own == second[j - 1] && other == first[i - 1] {
                least = least.min(before_last[j - 1] + 1);
            }
            row.push(least);
        }
        before_last = std::mem::replace(&mut last, row);
    }
    last[second.len()]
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
