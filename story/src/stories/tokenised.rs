//! Many story generators write lower-case tokens with masked names. An encoder was pretrained on
//! ordinary text, so such stories are turned back into it.

use std::borrow::Cow;

const NAMES: [(&str, &str); 3] = [("[MALE]", "John"), ("[FEMALE]", "Mary"), ("[NEUTRAL]", "Alex")];
const CLITICS: [&str; 7] = ["n't", "'s", "'re", "'ve", "'ll", "'d", "'m"];

/// A text is tokenised if its last mark stands apart. Any other is returned as it is.
pub(super) fn restore(text: &str) -> Cow<'_, str> {
    let mut from_end = text.split_whitespace().rev().skip_while(|&token| token == "\"");
    if !from_end.next().is_some_and(is_stop) {
        return text.into();
    }
    let (mut restored, mut starts, mut joins, mut quoted) = (String::new(), true, true, false);
    for token in text.split_whitespace() {
        let name = NAMES.iter().find(|(mask, _)| mask.eq_ignore_ascii_case(token));
        let word = name.map_or(token, |name| name.1);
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
        starts = is_stop(word) || starts && word == "\"";
        joins = ["(", "$"].contains(&word) || word == "\"" && quoted;
    }
    restored.into()
}

fn is_stop(token: &str) -> bool {
    [".", "!", "?"].contains(&token)
}

#[cfg(test)]
mod tests {
    #[test]
    fn restores_only_tokenised_text() {
        for (text, expected) in [
            (
                "[MALE] did n't go , so i paid $ 5 . it 's fine !",
                "John didn't go, so I paid $5. It's fine!",
            ),
            ("she said \" go . \" he said \" no . \"", "She said \"go.\" He said \"no.\""),
            ("i kept [MALE] , as it is.", "i kept [MALE] , as it is."),
        ] {
            assert_eq!(super::restore(text), expected);
        }
    }
}
