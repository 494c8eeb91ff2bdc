//! From the parameters of an address to a command of the command line.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::{Arg, Args, FromArgMatches, value_parser};

/// The most that these parameters may ask for. The command line has no such limits.
const LIMITS: [(&str, u64); 7] = [
    ("top", 1000),
    ("k", 1000),
    ("count", 1000),
    ("skip", 100_000),
    ("left", 100),
    ("right", 100),
    ("window", 1000),
];
const MAX_PARAMETERS: usize = 40;
/// Of a word or an item. A long one is many searches.
const MAX_ITEM_BYTES: usize = 500;

/// The names and values of a query string, in order.
#[derive(Debug, Clone, Default)]
pub(super) struct Parameters(Vec<(String, String)>);

impl Parameters {
    pub fn parse(query: &str) -> Self {
        Self(form_urlencoded::parse(query.as_bytes()).into_owned().collect())
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .filter(move |(other, value)| other == name && !value.trim().is_empty())
            .map(|(_, value)| value.trim())
    }

    /// The first value that is not empty, or else an empty one.
    pub fn get(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    /// The same with one more value, unless that is empty.
    pub fn and(mut self, name: &str, value: impl ToString) -> Self {
        self.0
            .extend(Some((name.into(), value.to_string())).filter(|(_, value)| !value.is_empty()));
        self
    }

    pub fn without(&self, names: &[&str]) -> Self {
        Self(self.0.iter().filter(|(name, _)| !names.contains(&&**name)).cloned().collect())
    }

    /// Those of these names that have a value.
    pub fn only(&self, names: &[&str]) -> Self {
        Self(
            self.0
                .iter()
                .filter(|(name, value)| names.contains(&&**name) && !value.trim().is_empty())
                .cloned()
                .collect(),
        )
    }

    pub fn address(&self, path: &str) -> String {
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish();
        if query.is_empty() { path.into() } else { format!("{path}?{query}") }
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.0.iter().any(|(other, value)| other == name && !is_off(value))
    }

    /// The command `C` with these arguments, each under the name of its flag or of its place.
    ///
    /// No argument that is a path can be given. The caller has the models, and `model` is passed over.
    pub fn command<C: Args + FromArgMatches>(&self) -> Result<C> {
        if self.0.len() > MAX_PARAMETERS {
            bail!("a request may have {MAX_PARAMETERS} parameters");
        }
        let mut definition =
            C::augment_args(clap::Command::new("").no_binary_name(true).disable_help_flag(true));
        definition.build();
        let is_path = |argument: &Arg| {
            argument.get_value_parser().type_id() == value_parser!(PathBuf).type_id()
        };
        let open = || definition.get_arguments().filter(|argument| !is_path(argument));
        let (mut flags, mut places) = (Vec::new(), Vec::new());
        let models = definition.get_positionals().filter(|argument| is_path(argument));
        places.extend(models.map(|argument| (argument.get_index(), "model")));
        for (name, value) in self.0.iter().filter(|(name, _)| name != "model") {
            let Some(argument) = open().find(|argument| is_named(argument, name)) else {
                bail!(
                    "there is no parameter {name:?}, only: model, {}",
                    Vec::from_iter(open().map(name_of)).join(", ")
                );
            };
            check_size(argument, name, value)?;
            let flag = format!(
                "{}{}",
                if argument.get_long().is_some() { "--" } else { "-" },
                name_of(argument)
            );
            if argument.is_positional() {
                places.push((argument.get_index(), value));
            } else if argument.get_action().takes_values() {
                flags.push(format!("{flag}={value}"));
            } else if !is_off(value) {
                flags.push(flag);
            }
        }
        places.sort_by_key(|&(index, _)| index);
        let arguments = flags
            .iter()
            .map(String::as_str)
            .chain(["--"])
            .chain(places.into_iter().map(|(_, value)| value));
        let parsed = definition
            .try_get_matches_from(arguments)
            .and_then(|matches| C::from_arg_matches(&matches));
        parsed.map_err(|error| anyhow!(crate::cli::program::cause_of_usage(&error)))
    }
}

fn is_off(value: &str) -> bool {
    matches!(value, "0" | "false")
}

fn name_of(argument: &Arg) -> String {
    let flag = argument.get_long().map(String::from).or(argument.get_short().map(String::from));
    flag.unwrap_or(argument.get_id().as_str().trim_end_matches('s').into())
}

fn is_named(argument: &Arg, name: &str) -> bool {
    const OF_ITEMS: [&str; 4] = ["word", "words", "item", "items"];
    name.replace('_', "-") == name_of(argument)
        || argument.get_short().is_some_and(|short| name == short.to_string())
        || OF_ITEMS.contains(&name) && OF_ITEMS.contains(&argument.get_id().as_str())
}

fn check_size(argument: &Arg, name: &str, value: &str) -> Result<()> {
    let limit = LIMITS.into_iter().find(|(id, _)| argument.get_id() == id);
    if let Some((_, most)) =
        limit.filter(|&(_, most)| value.parse().is_ok_and(|number: u64| number > most))
    {
        bail!("{name} may be at most {most} here. The command line has no limit");
    }
    let is_text = argument.get_value_names().is_some_and(|names| names[0] == "TEXT");
    if value.len() > MAX_ITEM_BYTES && !is_text {
        bail!("{name} may have at most {MAX_ITEM_BYTES} bytes here. The command line has no limit");
    }
    Ok(())
}
