//! The short words that French, Italian and Catalan join to a neighbour with an apostrophe.

/// They stand before a vowel or an h. No English contraction starts so.
const BEFORE: &[&str] = &[
    "l", "d", "c", "j", "m", "n", "s", "t", "v", "qu", "jusqu", "lorsqu", "puisqu", "quoiqu", "un",
    "dell", "all", "dall", "nell", "sull", "coll", "quell", "quest", "quant", "tutt", "anch",
    "bell", "sant", "nessun", "ciascun", "alcun", "senz", "cos", "com", "dov", "ch", "gl", "gliel",
    "mezz", "vent", "trent", "quarant", "cinquant", "sessant", "settant", "ottant", "novant",
    "cent",
];
/// Catalan's that stand after a verb. Its `'m`, `'t`, `'s` and `'n` are English endings too.
const AFTER: &[&str] = &["l", "ls", "ns"];

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| word.eq_ignore_ascii_case(other))
}

/// The two words that `token` is, if it has an elision. Its apostrophes are straight.
pub(super) fn split(token: &str) -> Option<(&str, &str)> {
    let (first, rest) = token.split_once('\'')?;
    let opens =
        |c: char| "aeiouyh".contains(c.to_ascii_lowercase()) || c.is_ascii_digit() || !c.is_ascii();
    if is_among(first, BEFORE) && rest.starts_with(opens) && !is_among(rest, &["you", "ye", "ya"]) {
        return Some((first, rest));
    }
    token.rsplit_once('\'').filter(|(_, last)| is_among(last, AFTER))
}
