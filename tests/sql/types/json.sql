SELECT toTypeName('{}'::JSON(SKIP z, b.c UInt8, max_dynamic_paths = 10, SKIP REGEXP '^t', a String));
--> JSON(max_dynamic_paths=10, a String, `b.c` UInt8, SKIP z, SKIP REGEXP \'^t\')

-- An object is its leaves, sorted by path.
SELECT '{"z": 1, "a.b": 2, "a": {"c": null, "d": {}, "e": "x/y"}}'::JSON AS json, JSONAllPaths(json), [json];
--> {"a":{"b":2,"e":"x\\/y"},"z":1}	['a.b','a.e','z']	['{"a":{"b":2,"e":"x\\/y"},"z":1}']
SELECT arrayJoin(JSONAllPathsWithTypes('{"a": [1, 2.5], "b": [1, "x"], "c": [], "d": [{"e": 1}], "f": "2024-05-06", "g": "2024-05-06T07:08:09.5Z", "h": 18446744073709551615, "i": [[true], null]}'::JSON));
--> ('a','Array(Nullable(Float64))')
--> ('b','Array(Dynamic)')
--> ('c','Array(Nullable(String))')
--> ('d','Array(JSON(max_dynamic_types=16, max_dynamic_paths=256))')
--> ('f','Date')
--> ('g','DateTime64(9)')
--> ('h','UInt64')
--> ('i','Array(Array(Nullable(Bool)))')
SELECT JSONAllPathsWithTypes('{"a": "2024-05-06"}'::JSON) SETTINGS input_format_try_infer_dates = 0, input_format_try_infer_datetimes = 0;
--> {'a':'String'}
SELECT '{"a": "7", "b": {"c": 1, "d": 2}, "temp": 3, "m": {"k": 1}}'::JSON(a UInt8, n Nullable(String), m Map(String, Int8), SKIP b.c, SKIP REGEXP '^te');
--> {"a":7,"b":{"d":2},"m":{"k":1},"n":null}
SELECT map('a', [1])::JSON, CAST((1, 'x'), 'Tuple(a UInt8, b String)')::JSON, '{"a": 1, "b": 2}'::JSON::JSON(a String, SKIP b);
--> {"a":[1]}	{"a":1,"b":"x"}	{"a":"1"}
SELECT '{"a": "x"}'::JSON(a UInt8);
--! INCORRECT_DATA at `'{"a": "x"}'::JSON(a UInt8)`
SELECT '[1]'::JSON;
--! INCORRECT_DATA at `'[1]'::JSON`
SELECT '{"a": 1, "a": 2}'::JSON;
--! INCORRECT_DATA at `'{"a": 1, "a": 2}'::JSON`
SELECT '{"a": 1, "a": 2}'::JSON, accurateCastOrNull('{', 'JSON') SETTINGS type_json_skip_duplicated_paths = 1;
--> {"a":1}	\N

-- Unlike ClickHouse, arrays in JSON are nested at most 30 deep.
SELECT ('{"a":' || repeat('[', 500) || repeat(']', 500) || '}')::JSON FORMAT Null;
--! TOO_DEEP_RECURSION at `('{"a":' || repeat('[', 500) || repeat(']', 500) || '}')::JS…`

CREATE TABLE events (data JSON(id UInt32), who String MATERIALIZED data.user.name) ORDER BY data.id;
INSERT INTO events SELECT * FROM format(JSONAsObject, '{"id": 2, "user": {"name": "Bo", "age": 41.5}, "tags": ["a", "b"]}');
INSERT INTO events VALUES ('{"id": 1, "user": {"name": "Ana", "age": 30}, "items": [{"price": 2, "at": {"shelf": 7}}, {"price": 5}]}'), ('{"id": 3, "user": "nobody"}');
OPTIMIZE TABLE events FINAL;
SELECT data, who FROM events;
--> {"id":1,"items":[{"at":{"shelf":7},"price":2},{"price":5}],"user":{"age":30,"name":"Ana"}}	Ana
--> {"id":2,"tags":["a","b"],"user":{"age":41.5,"name":"Bo"}}	Bo
--> {"id":3,"user":"nobody"}	

-- Subcolumns.
SELECT data.id, data.user.age, data.user.age.:Int64, data.user, data.^user, data.@user, data.missing FROM events FORMAT TSVWithNamesAndTypes;
--> data.id	data.user.age	data.user.age.:`Int64`	data.user	data.^`user`	data.@`user`	data.missing
--> UInt32	Dynamic	Nullable(Int64)	Dynamic	JSON	Dynamic	Dynamic
--> 1	30	30	\N	{"age":30,"name":"Ana"}	{"age":30,"name":"Ana"}	\N
--> 2	41.5	\N	\N	{"age":41.5,"name":"Bo"}	{"age":41.5,"name":"Bo"}	\N
--> 3	\N	\N	nobody	{}	nobody	\N
SELECT data.items[].price, data.items[].at.shelf.:Int64, data.items[].^at, data.tags[2], data.tags.:`Array(Nullable(String))` FROM events;
--> [2,5]	[7,NULL]	['{"shelf":7}','{}']	\N	[]
--> []	[]	[]	b	['a','b']
--> []	[]	[]	\N	[]
SELECT data['user']['name'], getSubcolumn(data, 'user.age'), data.items[][1].price FROM events WHERE data.id = 1;
--> Ana	30	2
SELECT item.price FROM events ARRAY JOIN data.items[] AS item;
--> 2
--> 5
SELECT data.id FROM events WHERE data.user.age > 35 OR data.user.name LIKE 'A%';
--> 1
--> 2

-- Unlike ClickHouse, which mixes up subcolumns in this query.
SELECT sum(data.user.age::Float64), distinctJSONPaths(data), distinctJSONPathsAndTypes(data)['user.age'] FROM events;
--> 71.5	['id','items','tags','user','user.age','user.name']	['Float64','Int64']

SELECT data.^user AS user, count() FROM events GROUP BY user ORDER BY user;
--> {}	1
--> {"age":41.5,"name":"Bo"}	1
--> {"age":30,"name":"Ana"}	1
SELECT empty(data.^user), has(data, 'user.age'), JSONExtractString(data, 'user', 'name'), data.^user = '{"age": 30, "name": "Ana"}'::JSON FROM events;
--> 0	1	Ana	1
--> 0	1	Bo	0
--> 1	0		0
CREATE VIEW prices AS SELECT data.items[].price.:Int64 AS price FROM events WHERE notEmpty(data.^user);
SELECT * FROM prices;
--> [2,5]
--> []
SELECT length(data) FROM events;
--! ILLEGAL_TYPE_OF_ARGUMENT at `length(data)`

-- Formats.
SELECT data FROM events LIMIT 1 FORMAT PrettyJSONEachRow;
--> {
-->     "data": {
-->         "id": 1,
-->         "items": [
-->             {
-->                 "at": {
-->                     "shelf": 7
-->                 },
-->                 "price": 2
-->             },
-->             {
-->                 "price": 5
-->             }
-->         ],
-->         "user": {
-->             "age": 30,
-->             "name": "Ana"
-->         }
-->     }
--> }
SELECT data FROM events WHERE data.id = 3 FORMAT CSV;
--> "{""id"":3,""user"":""nobody""}"
SELECT * FROM format(JSONEachRow, 'a JSON, b Array(JSON), c Nullable(JSON)', '{"a": {"x": 1}, "b": [{"y": 2}, {}]} {"a": null, "c": {"z": 3}}') FORMAT JSONEachRow;
--> {"a":{"x":1},"b":[{"y":2},{}],"c":null}
--> {"a":{},"b":[],"c":{"z":3}}
SELECT json.a FROM format(JSONAsObject, '{"a": 1} {"a": "x"}');
--> 1
--> x
SELECT * FROM format(TSV, 'a JSON', '{"x": "it\\\'s"}');
--> {"x":"it\'s"}
SELECT JSONExtract('{"a": {"b": [1]}}', 'a', 'JSON'), JSONExtract('{"a": 1, "b": "x"}', 'Map(String, Dynamic)');
--> {"b":[1]}	{'a':1,'b':'x'}
INSERT INTO FUNCTION file('events.native') SELECT data FROM events;
SELECT data.user.name FROM 'events.native';
--> Ana
--> Bo
--> \N
INSERT INTO FUNCTION file('events.parquet') SELECT data FROM events;
SELECT data.user.name FROM file('events.parquet', Parquet, 'data JSON');
--> Ana
--> Bo
--> \N
