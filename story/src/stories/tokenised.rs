//! Many story generators write lower-case tokens with masked names. An encoder was pretrained on
//! ordinary text, so such stories are turned back into it.

const NAMES: [(&str, &str); 3] = [("[MALE]", "John"), ("[FEMALE]", "Mary"), ("[NEUTRAL]", "Alex")];
const STOPS: [char; 3] = ['.', '!', '?'];
const CLITICS: [&str; 7] = ["n't", "'s", "'re", "'ve", "'ll", "'d", "'m"];

/// Masks become names. The rest changes only if the text's last mark stands apart, or it has
/// sentences and no capital.
pub(super) fn restore(text: &str) -> String {
    let unmasked = |with_names: bool| {
        NAMES.iter().fold(text.to_owned(), |text, &(mask, name)| {
            let name = if with_names { name } else { "" };
            text.replace(mask, name).replace(&mask.to_lowercase(), name)
        })
    };
    let is_lower = text.contains(STOPS) && !unmasked(false).contains(char::is_uppercase);
    let text = unmasked(true);
    let mut from_end = text.split_whitespace().rev().skip_while(|&token| token == "\"");
    if !is_lower && !from_end.next().is_some_and(is_stop) {
        return text;
    }
    let (mut restored, mut starts, mut joins, mut quoted) = (String::new(), true, true, false);
    for word in text.split_whitespace() {
        quoted ^= word == "\"";
        let closes = is_stop(word) || [",", ";", ":", ")", "%"].contains(&word);
        if !(joins || closes || CLITICS.contains(&word) || word == "\"" && !quoted) {
            restored.push(' ');
        }
        let mut letters = word.chars();
        if starts || word == "i" {
            restored.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        }
        restored.extend(letters);
        starts = word.trim_end_matches(['"', '”']).ends_with(STOPS) || starts && word == "\"";
        joins = ["(", "$"].contains(&word) || word == "\"" && quoted;
    }
    restored
}

fn is_stop(token: &str) -> bool {
    token.len() == 1 && token.ends_with(STOPS)
}

#[cfg(test)]
mod tests {
    #[test]
    fn restores_only_tokenised_or_lower_case_text() {
        for (text, expected) in [
            (
                "[MALE] did n't go , so i paid $ 5 . it 's fine !",
                "John didn't go, so I paid $5. It's fine!",
            ),
            ("she said \" go . \" he said \" no . \"", "She said \"go.\" He said \"no.\""),
            ("[MALE] had a kite. he lost it.", "John had a kite. He lost it."),
            ("So i kept [MALE]'s , e.g. this.", "So i kept John's , e.g. this."),
        ] {
            assert_eq!(super::restore(text), expected);
        }
    }
}
