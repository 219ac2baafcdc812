//! The settings file. It gives other defaults to the options that the environment can set.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Arg, Command};
use toml::{Table, Value};

use crate::asr::whisper::Size;
use crate::formats::document::stream::{self, Limited};

const USUAL: &str = "hearken.toml";
const MAX_BYTES: u64 = 1 << 20;

/// The one that the command line or the environment names, or else the working folder's.
fn file() -> Option<PathBuf> {
    let mut words = std::env::args_os().take_while(|word| word != "--");
    let mut named = None;
    while let Some(word) = words.next() {
        let joined = word.to_str().and_then(|word| word.strip_prefix("--config=")).map(Into::into);
        named = if word == "--config" { words.next() } else { joined }.or(named);
    }
    let named = named.or_else(|| std::env::var_os("HEARKEN_CONFIG")).map(PathBuf::from);
    named.or_else(|| Some(USUAL.into()).filter(|usual: &PathBuf| usual.exists()))
}

pub fn applied(command: Command) -> Result<Command> {
    let Some(path) = file() else { return Ok(command) };
    apply(command, &path).with_context(|| format!("cannot use the settings in {}", path.display()))
}

fn name(option: &Arg) -> Option<&str> {
    option.get_long().filter(|&name| option.get_env().is_some() && name != "config")
}

fn options(command: &Command) -> Vec<&Arg> {
    command.get_arguments().chain(command.get_subcommands().flat_map(options)).collect()
}

fn apply(mut command: Command, path: &Path) -> Result<Command> {
    let table: Table = stream::text(Limited::new(std::fs::File::open(path)?, MAX_BYTES))?
        .parse()
        .map_err(|error: toml::de::Error| {
        anyhow::anyhow!(
            "{}",
            error.to_string().lines().next().unwrap_or_default().to_owned()
                + ": "
                + error.message()
        )
    })?;
    for (key, value) in table {
        let (key, all) = (key.to_lowercase().replace('_', "-"), options(&command));
        let Some(option) = all.iter().find(|option| name(option) == Some(&key)) else {
            let known: BTreeSet<_> = all.into_iter().filter_map(name).collect();
            bail!("there is no setting \"{key}\"; there are {}", Vec::from_iter(known).join(", "));
        };
        let values = values(option, value, path).with_context(|| key.clone())?;
        command = with_default(command, &key, &values);
    }
    Ok(command)
}

/// As they would be typed. A relative path starts from the settings file.
fn values(option: &Arg, value: Value, file: &Path) -> Result<Vec<String>> {
    let is_path =
        option.get_value_names().is_some_and(|names| ["DIR", "FILE"].contains(&names[0].as_str()));
    let is_own_whisper =
        |text: &str| name(option) == Some("whisper") && matches!(text.parse(), Ok(Size::Folder(_)));
    let is_switch = !option.get_action().takes_values();
    let one = |value: Value| match value {
        Value::Boolean(flag) if is_switch => Ok(flag.to_string()),
        _ if is_switch => bail!("give true or false"),
        Value::String(text) if is_path || is_own_whisper(&text) => {
            Ok(file.with_file_name("").join(text).display().to_string())
        }
        Value::String(text) => Ok(text),
        Value::Integer(number) if !is_path => Ok(number.to_string()),
        _ => bail!("give a whole number, or text in quotation marks"),
    };
    let Value::Array(several) = value else { return Ok(vec![one(value)?]) };
    ensure!(
        matches!(option.get_action(), clap::ArgAction::Append),
        "give one value, and not a list"
    );
    several.into_iter().map(one).collect()
}

fn with_default(command: Command, key: &str, values: &[String]) -> Command {
    // Help would show a password in an address.
    let set = |option: Arg| match name(&option) == Some(key) {
        true => option
            .default_values(values.to_vec())
            .hide_default_value(key == "queue")
            .required(false),
        false => option,
    };
    command.mut_args(set).mut_subcommands(|inner| with_default(inner, key, values))
}
