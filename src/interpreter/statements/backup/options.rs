//! The place and the settings of a BACKUP or RESTORE.

use std::path::PathBuf;
use std::sync::Arc;

use base::{Result, error};
use granula_io::web::{Bucket, Remote};
use granula_io::{LocalStore, Store};
use syntax::ast;

use crate::execution::Execution;

const SETTINGS: [&str; 4] = ["base_backup", "structure_only", "allow_non_empty_tables", "id"];

/// Where a backup is.
#[derive(Clone, Default)]
pub struct Place {
    /// The bucket in which `path` is a key. `None` for this machine.
    pub bucket: Option<Arc<Bucket>>,
    pub path: PathBuf,
}

#[derive(Default)]
pub struct Options {
    pub place: Place,
    pub base: Option<Place>,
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
        let mut options = Self { place: place_of(execution, &place.name, &place.arguments)?, ..Self::default() };
        for (name, value) in
            statement.settings.iter().filter_map(|setting| Some((&setting.name, setting.value.as_ref()?)))
        {
            let flag = || match &*planner::setting_text(value) {
                "1" | "true" => Ok(true),
                "0" | "false" => Ok(false),
                _ => Err(error!(CannotParseBackupSettings, "`{}` takes 0 or 1", name.text).at(value.span)),
            };
            match (&*name.text, value.as_call()) {
                ("base_backup", Some(call)) => options.base = Some(place_of(execution, &call.name, &call.arguments)?),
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

fn place_of(execution: &Execution, engine: &ast::Name, arguments: &[ast::Expr]) -> Result<Place> {
    let method = ast::Method { name: engine.clone(), arguments: arguments.to_vec() };
    match (&*engine.text, &crate::statements::file_engine::arguments(execution, &method)?[..]) {
        ("File", [path]) if Remote::of_address(path).is_none() => {
            Ok(Place { bucket: None, path: base::access::locate(path.as_ref())?.into_owned() })
        }
        ("S3", [address, rest @ ..]) if let (mut rest, true) = (rest, rest.len() != 1 || rest[0] == "NOSIGN") => {
            let (bucket, key) = Bucket::open(address, sources::take_identity(&mut rest)?, &execution.settings.formats)?;
            if !rest.is_empty() || key.trim_matches('/').is_empty() {
                return Err(error!(
                    BadArguments,
                    "S3 takes an address within a bucket, and perhaps a key and its secret"
                )
                .at(engine.span));
            }
            Ok(Place { bucket: Some(Arc::new(bucket)), path: key.trim_end_matches('/').into() })
        }
        _ => {
            let error =
                error!(BackupEngineNotFound, "a backup is kept in File('path') or S3('address')").at(engine.span);
            Err(error.with_hint("the path is that of a folder, or of a .zip or .tar archive"))
        }
    }
}

impl Place {
    pub fn store(&self) -> &dyn Store {
        self.bucket.as_deref().map_or(&LocalStore, |bucket| bucket)
    }

    /// As a statement names it, without credentials.
    pub fn described(&self) -> String {
        let path = self.path.display().to_string();
        match &self.bucket {
            Some(bucket) => format!("S3({})", syntax::quote_string(bucket.name_of(&path).trim_matches('`'))),
            None => format!("File({})", syntax::quote_string(path)),
        }
    }
}
