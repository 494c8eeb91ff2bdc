//! What a reader of a wiki sees of a link, and of a text in several variants.

/// English names work on every wiki. The others are aliases that a dump's header does not list.
const HIDDEN_NAMESPACES: &[&str] = &[
    "file",
    "image",
    "media",
    "category",
    "bild",
    "imagen",
    "imagem",
    "immagine",
    "afbeelding",
    "изображение",
];
/// A link to such a file is hidden under any name for the namespace.
const MEDIA: &[&str] = &[
    "jpg", "jpeg", "png", "gif", "svg", "tif", "tiff", "webp", "ogg", "ogv", "oga", "webm", "mp3",
    "wav", "pdf", "djvu",
];

/// The end of a link's `content` that is shown.
pub(super) fn shown_of_link<'a>(content: &'a str, hidden_namespaces: &[String]) -> &'a str {
    let (target, label) =
        content.split_once('|').map_or((content, None), |(target, label)| (target, Some(label)));
    let prefix = target.split_once(':').map(|(prefix, _)| prefix.trim());
    let is_media = || {
        target.rsplit_once('.').is_some_and(|(_, end)| MEDIA.contains(&&*end.trim().to_lowercase()))
    };
    let is_hidden = prefix.is_some_and(|prefix| {
        let name = prefix.replace('_', " ").to_lowercase();
        HIDDEN_NAMESPACES.contains(&&*name)
            || hidden_namespaces.contains(&name)
            || !prefix.is_empty() && is_media()
            // A language link, like [[de:Katze]], is shown beside the article and not in it.
            || label.is_none() && is_language(prefix)
    });
    match (label.filter(|label| !label.is_empty()), prefix) {
        _ if is_hidden => "",
        (Some(label), _) => label,
        (None, Some("" | "w" | "wikt" | "wiktionary")) => content.rsplit(':').next().unwrap_or(""),
        (None, _) => content,
    }
}

/// The first variant in `zh-cn:…;zh-tw:…`. The flags H, T and `-` set a rule and show nothing.
pub(super) fn shown_of_variants(content: &str) -> &str {
    let (flags, variants) = content.split_once('|').unwrap_or(("", content));
    match variants.split_once(':') {
        _ if matches!(flags.trim(), "H" | "T" | "-") => "",
        Some((code, rest)) if is_language(code.trim()) => rest.split(';').next().unwrap_or(""),
        _ => variants,
    }
}

fn is_language(code: &str) -> bool {
    let language = code.split('-').next().unwrap_or("");
    code == "simple"
        || (2..=3).contains(&language.len())
            && language.bytes().all(|byte| byte.is_ascii_lowercase())
}
