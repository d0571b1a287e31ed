//! The place and the settings of a BACKUP or RESTORE.

use std::path::{Path, PathBuf};

use base::{Result, error};
use syntax::ast;
use text::ToText;

use crate::execution::Execution;

const SETTINGS: [&str; 4] = ["base_backup", "structure_only", "allow_non_empty_tables", "id"];

#[derive(Default)]
pub struct Options {
    pub path: PathBuf,
    pub base: Option<PathBuf>,
    /// Whether rows are left out.
    pub is_structure_only: bool,
    /// Whether RESTORE may add to a table that has rows.
    pub allows_rows: bool,
    /// What `system.backups` lists the statement under.
    pub id: Option<String>,
}

impl Options {
    pub fn of(execution: &Execution, statement: &ast::Backup) -> Result<Self> {
        let place = &statement.place;
        let mut options = Self { path: path_of(execution, &place.name, &place.arguments)?, ..Self::default() };
        for (name, value) in
            statement.settings.iter().filter_map(|setting| Some((&setting.name, setting.value.as_ref()?)))
        {
            let flag = || match &*planner::setting_text(value) {
                "1" | "true" => Ok(true),
                "0" | "false" => Ok(false),
                _ => Err(error!(CannotParseBackupSettings, "`{}` takes 0 or 1", name.text).at(value.span)),
            };
            match (&*name.text, value.as_call()) {
                ("base_backup", Some(call)) => options.base = Some(path_of(execution, &call.name, &call.arguments)?),
                ("base_backup", None) => {
                    return Err(error!(CannotParseBackupSettings, "`base_backup` takes File('path')").at(value.span));
                }
                ("structure_only", _) => options.is_structure_only = flag()?,
                ("allow_non_empty_tables", _) => options.allows_rows = flag()?,
                ("id", _) => options.id = Some(planner::setting_text(value)),
                (other, _) => {
                    let error =
                        error!(NotImplemented, "a backup has no setting `{other}`; it has {}", SETTINGS.join(", "));
                    return Err(error.at(name.span).suggest(other, SETTINGS));
                }
            }
        }
        Ok(options)
    }
}

fn path_of(execution: &Execution, engine: &ast::Name, arguments: &[ast::Expr]) -> Result<PathBuf> {
    match (&*engine.text, arguments) {
        ("File", [path]) => {
            Ok(base::access::locate(execution.planner().constant(path)?.to_text().as_ref())?.into_owned())
        }
        _ => {
            let error = error!(BackupEngineNotFound, "a backup is kept in File('path')").at(engine.span);
            Err(error.with_hint("the path is that of a folder, or of a .zip or .tar archive"))
        }
    }
}

pub fn described(path: &Path) -> String {
    format!("File({})", syntax::quote_string(path.display().to_string()))
}
