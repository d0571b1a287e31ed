-- An address finds its longest prefix, in each of its types.
CREATE TABLE networks (prefix String, owner String) ENGINE = Memory;
INSERT INTO networks VALUES ('10.0.0.0/8', 'campus'), ('10.1.2.3/16', 'lab'), ('10.1.255.255', 'gate'), ('2001:db8::/32', 'cloud'), ('ffff::/16', 'last');
CREATE DICTIONARY owners (prefix String, owner String DEFAULT 'none') PRIMARY KEY prefix SOURCE(CLICKHOUSE(TABLE 'networks')) LAYOUT(IP_TRIE) LIFETIME(0);
SELECT address, dictGet(owners, 'owner', toIPv4(address)), dictHas(owners, tuple(IPv4StringToNum(address))) FROM values('address String', '9.255.255.255', '10.0.0.0', '10.1.0.0', '10.1.255.255', '10.2.0.0', '11.0.0.0');
--> 9.255.255.255	none	0
--> 10.0.0.0	campus	1
--> 10.1.0.0	lab	1
--> 10.1.255.255	gate	1
--> 10.2.0.0	campus	1
--> 11.0.0.0	none	0
SELECT dictGet(owners, 'owner', toIPv6(address)), dictGetOrNull(owners, 'owner', IPv6StringToNum(address)) FROM values('address String', '::', '::ffff:10.1.0.9', '2001:db8::7', 'ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff');
--> none	\N
--> lab	lab
--> cloud	cloud
--> last	last
SELECT dictGet(owners, 'owner', '10.0.0.1');
--! TYPE_MISMATCH at `dictGet(owners, 'owner', '10.0.0.1')`

-- A prefix that cannot be read is named.
INSERT INTO networks VALUES ('10.0.0/40', 'typo');
SYSTEM RELOAD DICTIONARY owners;
--! CANNOT_PARSE_TEXT

-- A point finds the smallest polygon that covers it, and none in a hole.
CREATE TABLE zones (area MultiPolygon, name String) ENGINE = Memory;
INSERT INTO zones VALUES ([[[(0, 0), (0, 9), (9, 9), (9, 0)], [(6, 6), (8, 6), (8, 8), (6, 8)]]], 'county'), ([[[(1, 1), (1, 2), (2, 2), (2, 1)]], [[(20, 20), (20, 21), (21, 20)]]], 'town');
CREATE DICTIONARY zone_at (area MultiPolygon, name String) PRIMARY KEY area SOURCE(CLICKHOUSE(TABLE 'zones')) LAYOUT(POLYGON) LIFETIME(0);
SELECT arrayJoin([(1.5, 1.5), (4, 4), (7, 7), (20.1, 20.1), (20.9, 20.9)]) AS point, dictGetOrDefault(zone_at, 'name', point, 'outside');
--> (1.5,1.5)	town
--> (4,4)	county
--> (7,7)	outside
--> (20.1,20.1)	town
--> (20.9,20.9)	outside

-- In a tree of expressions the deepest match of the first branch speaks first, and a value may quote its groups.
CREATE TABLE rules (id UInt64, parent_id UInt64, regexp String, keys Array(String), values Array(String)) ENGINE = Memory;
INSERT INTO rules VALUES (1, 0, 'Fox/(\\d+)', ['name', 'major'], ['Fox', '\\1']), (2, 1, 'beta(\\d)', ['name'], ['Fox beta $1 at $']), (3, 1, 'Mobile', ['name', 'major'], ['Fox Mobile', '0']), (4, 0, 'Fox|Owl', ['name'], ['other']);
CREATE DICTIONARY agents (regexp String, name String DEFAULT 'unknown', major UInt16) PRIMARY KEY regexp SOURCE(CLICKHOUSE(TABLE 'rules')) LAYOUT(REGEXP_TREE) LIFETIME(0);
SELECT dictGet(agents, ('name', 'major'), agent), dictGetOrDefault(agents, 'major', agent, 99), dictGetAll(agents, 'name', agent), dictGetAll(agents, 'major', agent, 1) FROM values('agent String', 'Fox/12', 'Fox/13 Mobile beta2', 'Owl Mobile', 'Mobile');
--> ('Fox',12)	12	['Fox','other']	[12]
--> ('Fox beta 2 at $',13)	13	['Fox beta 2 at $','Fox','Fox Mobile','other']	[13]
--> ('other',0)	99	['other']	[]
--> ('unknown',0)	99	[]	[]
SELECT dictHas(agents, 'Fox');
--! UNSUPPORTED_METHOD at `dictHas(agents, 'Fox')`

-- A node whose parents never reach a root is refused.
INSERT INTO rules VALUES (5, 6, 'a', [], []), (6, 5, 'b', [], []);
SYSTEM RELOAD DICTIONARY agents;
--! INCORRECT_DATA

-- Keys are found by a value other than NULL, and a root by its descendants.
CREATE TABLE staff (id UInt64, boss UInt64, team Nullable(String)) ENGINE = Memory;
INSERT INTO staff VALUES (1, 0, NULL), (2, 1, 'red'), (3, 2, 'red'), (4, 9, 'blue');
CREATE DICTIONARY people (id UInt64, boss UInt64 HIERARCHICAL, team Nullable(String)) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'staff')) LAYOUT(HASHED) LIFETIME(0);
SELECT arraySort(dictGetKeys(people, 'team', wanted)) FROM values('wanted Nullable(String)', 'red', 'green', NULL);
--> [2,3]
--> []
--> []
SELECT number, dictGetRoot(people, number), dictGetKeys(people, 'boss', number) FROM numbers(6);
--> 0	0	[1]
--> 1	1	[2]
--> 2	1	[3]
--> 3	1	[]
--> 4	9	[]
--> 5	0	[]
CREATE DICTIONARY pairs (id UInt64, boss UInt64, team Nullable(String)) PRIMARY KEY id, boss SOURCE(CLICKHOUSE(TABLE 'staff')) LAYOUT(COMPLEX_KEY_HASHED) LIFETIME(0);
SELECT dictGetKeys(pairs, 'team', 'blue');
--> [(4,9)]

-- A value that is just an empty group is none: `dictGet` gives the default, and `dictGetAll` goes on.
CREATE TABLE parts (id UInt64, parent_id UInt64, regexp String, keys Array(String), values Array(String)) ENGINE = Memory;
INSERT INTO parts VALUES (1, 0, 'v', ['name'], ['top']), (2, 1, '(x)?v(\\d*)', ['name', 'major', 'both'], ['\\1', '\\2', '\\1\\2']), (3, 0, 'v', ['major'], ['5']);
CREATE DICTIONARY versions (regexp String, name String DEFAULT 'none', major UInt8 DEFAULT 9, both String DEFAULT 'none') PRIMARY KEY regexp SOURCE(CLICKHOUSE(TABLE 'parts')) LAYOUT(REGEXP_TREE) LIFETIME(0);
SELECT dictGet(versions, ('name', 'major', 'both'), text), dictGetAll(versions, ('name', 'major'), text, 1) FROM values('text String', 'v', 'xv2');
--> ('none',9,'')	(['top'],[5])
--> ('x',2,'x2')	(['x'],[2])

-- A key that is NULL gives NULL, whatever the default.
CREATE DICTIONARY bosses (id UInt64, boss UInt64) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'staff')) LAYOUT(HASHED) LIFETIME(0);
SELECT dictGet(versions, 'name', text), dictGetOrDefault(versions, 'name', text, 'other'), dictGetOrDefault(bosses, 'boss', id, 7) FROM values('text Nullable(String), id Nullable(UInt64)', ('xv', 2), ('q', 99), (NULL, NULL));
--> x	x	1
--> none	other	7
--> \N	\N	\N

-- A corner may be an array.
CREATE TABLE plots (outline Array(Array(Float64)), name String) ENGINE = Memory;
INSERT INTO plots VALUES ([[0, 0], [0, 3], [5, 0]], 'field');
CREATE DICTIONARY plot_at (outline Array(Array(Float64)), name String) PRIMARY KEY outline SOURCE(CLICKHOUSE(TABLE 'plots')) LAYOUT(POLYGON) LIFETIME(0);
SELECT dictGet(plot_at, 'name', (3., 1.)), dictHas(plot_at, (1., 3.));
--> field	0
INSERT INTO plots VALUES ([[0, 0], [0, 3, 1], [5, 0]], 'hill');
SYSTEM RELOAD DICTIONARY plot_at;
--! BAD_ARGUMENTS
