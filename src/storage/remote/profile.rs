//! The settings of Amazon's tools: environment variables, and a profile in `~/.aws`.

use std::collections::HashMap;
use std::path::PathBuf;

use configparser::ini::Ini;

/// The first of some environment variables that is set and not empty, with its name.
pub fn variable(names: &[&'static str]) -> Option<(&'static str, String)> {
    let value = |name| std::env::var(name).ok().map(|value| value.trim().to_owned());
    names.iter().find_map(|&name| Some((name, value(name).filter(|it| !it.is_empty())?)))
}

pub fn value_of(name: &'static str) -> Option<String> {
    variable(&[name]).map(|(_, value)| value)
}

/// It has no `Debug`, since it holds credentials.
pub struct Profile {
    pub name: String,
    settings: HashMap<String, String>,
}

impl Profile {
    /// The profile that `AWS_PROFILE` names, or else the default one, which need not exist.
    pub fn chosen() -> Result<Profile, String> {
        let chosen = variable(&["AWS_PROFILE", "AWS_DEFAULT_PROFILE"]);
        let name = chosen.as_ref().map_or("default", |(_, name)| name).to_owned();
        let in_config = [format!("profile {name}"), name.clone()];
        let in_config = &in_config[..if name == "default" { 2 } else { 1 }];
        let config = sections("AWS_CONFIG_FILE", "config", in_config)?;
        let keys =
            sections("AWS_SHARED_CREDENTIALS_FILE", "credentials", std::slice::from_ref(&name))?;
        if let Some((variable, _)) =
            chosen.filter(|_| config.is_empty() && keys.is_empty() && name != "default")
        {
            return Err(format!("{variable} names the profile {name}, which is not in ~/.aws"));
        }
        Ok(Profile { name, settings: config.into_iter().chain(keys).flatten().collect() })
    }

    pub fn get(&self, key: &str) -> Option<String> {
        self.settings.get(key).filter(|value| !value.is_empty()).cloned()
    }
}

/// The settings in some sections of one of the two files. A file that is missing has none.
fn sections(
    variable: &'static str,
    usual_name: &str,
    wanted: &[String],
) -> Result<Vec<Vec<(String, String)>>, String> {
    let usual = || Some(std::env::home_dir()?.join(".aws").join(usual_name));
    let Some(path) = value_of(variable).map(PathBuf::from).or_else(usual).filter(|it| it.is_file())
    else {
        return Ok(Vec::new());
    };
    let text =
        std::fs::read_to_string(&path).map_err(|cause| format!("{}: {cause}", path.display()))?;
    let mut ini = Ini::new_cs();
    // An indented line belongs to the setting before it, and a value may have a `#` or a `:` in it.
    ini.set_multiline(true);
    ini.set_inline_comment_symbols(Some(&[]));
    ini.set_default_section("");
    let text = text.trim_start_matches('\u{FEFF}').to_owned();
    let mut all = ini.read(text).map_err(|cause| format!("{}: {cause}", path.display()))?;
    let settings = |section: HashMap<String, Option<String>>| {
        section.into_iter().filter_map(|(key, value)| Some((key.to_lowercase(), value?))).collect()
    };
    Ok(wanted.iter().filter_map(|name| all.remove(name)).map(settings).collect())
}
