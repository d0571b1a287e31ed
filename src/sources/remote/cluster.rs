//! The servers that a list of addresses names, and asking one of them.

use std::time::Duration;

use base::{Code, Error, Result, Settings, bail, error};
use column::time::Zone;
use column::{DataType, Field};
use parking_lot::Mutex;
use protocol::{Connection, Endpoint, Query, ServerPacket};

/// ClickHouse's `table_function_remote_max_addresses`.
const MAX_ADDRESSES: usize = 1000;
/// A server that works sends its progress far more often.
const SILENCE: Duration = Duration::from_secs(300);
/// The first version that has the setting `session_timezone`.
const TIME_ZONE_SETTING: [u64; 3] = [23, 6, 0];
/// The first version that reads SQL as today's does, with positions in ORDER BY for one.
const MODERN_SQL: [u64; 3] = [22, 7, 0];
/// These are about this machine, or about the statement's own result.
#[rustfmt::skip]
const OWN_SETTINGS: &[&str] = &[
    "enable_http_compression", "exact_rows_before_limit", "extremes", "limit", "log_queries", "max_memory_usage",
    "max_result_bytes", "max_result_rows", "max_threads", "offset", "readonly", "result_overflow_mode", "session_timezone",
];

/// How far a server can be trusted to compute as this one does.
#[derive(Clone, Copy)]
pub(super) struct Likeness {
    /// Whether it is in the time zone of this statement, or can be told to be.
    pub shares_time_zone: bool,
    pub is_modern: bool,
}

pub(super) struct Cluster {
    /// The replicas of each.
    pub shards: Vec<Vec<Endpoint>>,
    /// Those that have been changed.
    settings: Vec<(String, String)>,
    time_zone: String,
    /// A connection to the first shard, which one exchange leaves for the next.
    spare: Mutex<Option<Connection>>,
}

/// A column as DESCRIBE gives it.
pub(super) struct Described {
    pub field: Field,
    /// Such as `MATERIALIZED`, or empty.
    pub default_kind: String,
    pub default: String,
}

impl Cluster {
    pub fn new(addresses: &str, is_secure: bool, user: String, password: String, settings: &Settings) -> Result<Self> {
        let user = if user.is_empty() { base::access::DEFAULT_USER.into() } else { user };
        let endpoint = |address: String| {
            let usual_port = if is_secure { Endpoint::SECURE_PORT } else { Endpoint::PLAIN_PORT };
            let (host, port) = match address.trim().rsplit_once(':').filter(|(_, port)| !port.ends_with(']')) {
                Some((host, port)) => (host, port.parse().ok()),
                None => (address.trim(), Some(usual_port)),
            };
            let port = port
                .filter(|_| !host.is_empty())
                .ok_or_else(|| error!(BadArguments, "`{address}` is no address of a server"))?;
            let (host, user, password) = (host.trim_matches(['[', ']']).into(), user.clone(), password.clone());
            Ok(Endpoint { host, port, is_secure, user, password, database: String::new(), timeout: SILENCE })
        };
        let replicas = |shard: String| spell_out(&shard, '|')?.into_iter().map(endpoint).collect();
        let shards = spell_out(addresses, ',')?.into_iter().map(replicas).collect::<Result<Vec<Vec<_>>>>()?;
        if shards.iter().map(Vec::len).sum::<usize>() > MAX_ADDRESSES {
            return Err(too_many());
        }
        let changed = settings.describe().into_iter().filter(|setting| setting.value != setting.default);
        let shared =
            changed.filter(|setting| !OWN_SETTINGS.contains(&setting.name) && !Settings::is_of_formats(setting.name));
        let settings = shared.map(|setting| (setting.name.into(), setting.value)).collect();
        Ok(Self { shards, settings, time_zone: Zone::SESSION.rules().name().into(), spare: Mutex::default() })
    }

    /// To the first replica that answers.
    pub fn connect(&self, shard: usize) -> Result<Connection> {
        if let Some(mut spare) = self.spare.lock().take_if(|_| shard == 0)
            && spare.is_usable()
        {
            return Ok(spare);
        }
        let mut failures = Vec::new();
        for replica in &self.shards[shard] {
            match Connection::open(replica) {
                Err(error) if matches!(error.code(), Code::NetworkError | Code::SocketTimeout) => {
                    failures.push(error.message().to_owned())
                }
                Err(error) if error.is_remote() => return Err(error.context(format_args!("at {replica}"))),
                outcome => return outcome,
            }
        }
        bail!(AllConnectionTriesFailed, "{}", failures.join("; "))
    }

    pub fn likeness(&self, connection: &Connection) -> Likeness {
        let server = connection.server();
        let is_same_zone = server.time_zone.trim_start_matches("Etc/") == self.time_zone.trim_start_matches("Etc/");
        Likeness {
            shares_time_zone: server.version >= TIME_ZONE_SETTING || is_same_zone,
            is_modern: server.version >= MODERN_SQL,
        }
    }

    /// With `shares_settings`, the query runs under the settings and the time zone of this statement.
    pub fn send(&self, connection: &mut Connection, sql: &str, shares_settings: bool) -> Result<()> {
        let mut query = Query::of(sql);
        if shares_settings && connection.takes_settings() {
            query.settings.clone_from(&self.settings);
            let takes_zone =
                connection.server().version >= TIME_ZONE_SETTING && connection.server().time_zone != self.time_zone;
            query.settings.extend(takes_zone.then(|| ("session_timezone".into(), self.time_zone.clone())));
        } else if shares_settings {
            self.settings.iter().try_for_each(|(name, value)| connection.execute(&super::sql::set(name, value)))?;
        }
        connection.send_query(&query)
    }

    /// The columns of a table or of a query in brackets, as the first shard has them.
    pub fn describe(&self, subject: &str, shares_settings: bool) -> Result<(Vec<Described>, Likeness)> {
        let mut connection = self.connect(0)?;
        self.send(&mut connection, &format!("DESCRIBE TABLE {subject}"), shares_settings)?;
        let mut columns = Vec::new();
        loop {
            let chunk = match connection.receive()? {
                ServerPacket::Data(block) if block.chunk.columns.len() >= 4 => block.chunk,
                ServerPacket::End => break,
                _ => continue,
            };
            for row in 0..chunk.rows {
                let text = |column: usize| {
                    String::from_utf8_lossy(chunk.columns[column].value(row).as_bytes().unwrap_or_default())
                        .into_owned()
                };
                let data_type = DataType::parse(&text(1)).map_err(|error| {
                    error.without_span().context(format_args!("in the remote column `{}`", text(0)))
                })?;
                columns.push(Described {
                    field: Field::new(text(0), data_type),
                    default_kind: text(2),
                    default: text(3),
                });
            }
        }
        let likeness = self.likeness(&connection);
        *self.spare.lock() = Some(connection);
        Ok((columns, likeness))
    }

    /// As EXPLAIN shows it.
    pub fn addresses(&self) -> String {
        let replicas = |shard: &Vec<Endpoint>| Vec::from_iter(shard.iter().map(Endpoint::to_string)).join("|");
        Vec::from_iter(self.shards.iter().map(replicas)).join(", ")
    }
}

/// Whether a server has been reached, and has refused what it was asked.
pub(super) fn is_refusal_of_query(error: &Error) -> bool {
    error.is_remote() || error.code() == Code::NotImplemented
}

fn too_many() -> Error {
    error!(BadArguments, "the addresses of remote spell more than {MAX_ADDRESSES} servers")
}

/// Splits at a `separator`, and spells out the braces that hold one. Ranges such as `{1..3}` go with the comma.
fn spell_out(text: &str, separator: char) -> Result<Vec<String>> {
    let mut all = Vec::new();
    let mut starts = vec![String::new()];
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let (inside, after) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')).unzip();
        let choices = match inside {
            _ if first == separator => {
                all.append(&mut starts);
                starts.push(String::new());
                vec![String::new()]
            }
            Some(inside) if inside.contains(separator) => inside.split(separator).map(String::from).collect(),
            Some(inside) => granula_io::glob::numbers(inside).unwrap_or_else(|| vec![format!("{{{inside}}}")]),
            None => vec![first.into()],
        };
        if all.len() + starts.len() * choices.len() > MAX_ADDRESSES {
            return Err(too_many());
        }
        starts = starts.iter().flat_map(|start| choices.iter().map(move |choice| format!("{start}{choice}"))).collect();
        rest = after.unwrap_or(&rest[first.len_utf8()..]);
    }
    Ok([all, starts].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_make_shards_and_bars_replicas() {
        let cluster =
            Cluster::new("a{01..02}-{x|y}:1, [::1]|b", false, String::new(), String::new(), &Settings::default());
        assert_eq!(cluster.unwrap().addresses(), "a01-x:1|a01-y:1, a02-x:1|a02-y:1, [::1]:9000|b:9000");
    }
}
