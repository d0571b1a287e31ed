-- A path is keys and positions, which count from 1 or from the end.
SELECT JSONExtractInt('{"a":{"b":[10,20,30]}}', 'a', 'b', 2), JSONExtractInt('{"a":{"b":[10,20,30]}}', 'a', 'b', -1);
--> 20	30
SELECT JSONExtractString('{"a":"x","b":"y"}', 2), JSONKey('{"a":"x","b":"y"}', -1), JSONExtractInt('[1]', 0);
--> y	b	0
SELECT JSONExtractInt('[5,6,7]', number) FROM numbers(1, 4);
--> 5
--> 6
--> 7
--> 0
SELECT JSONHas('{"a":null}', 'a'), JSONHas('{"a":null}', 'A'), JSONHas('[1]', 2), JSONLength('{"a":[1,2]}', 'a'), JSONLength('5');
--> 1	0	0	2	0
SELECT JSONType(arrayJoin(['1', '-1', '1.5', '18446744073709551615', '"a"', 'true', 'null', '[]', '{}']));
--> Int64
--> Int64
--> Double
--> UInt64
--> String
--> Bool
--> Null
--> Array
--> Object

-- What is missing, broken or of another type gives a default, or NULL if the type can be.
SELECT JSONExtractInt('{}', 'a'), JSONExtractString('{"a":', 'a'), JSONExtractFloat('{"a":[]}', 'a'), JSONExtractBool('{"a":"x"}', 'a');
--> 0		0	0
SELECT JSONExtract('{}', 'a', 'Nullable(Int8)'), JSONExtract('{"a":300}', 'a', 'Nullable(Int8)'), JSONExtract('{"a":null}', 'a', 'Nullable(String)');
--> \N	\N	\N
SELECT JSONExtractInt('{"a":"12"}', 'a'), JSONExtractInt('{"a":2.9}', 'a'), JSONExtractUInt('{"a":-1}', 'a'), JSONExtractFloat('{"a":"1e2"}', 'a');
--> 12	2	0	100
SELECT JSONExtractString('{"a":12}', 'a'), JSONExtractString('{"a":{"b":1}}', 'a'), JSONExtractString('{"a":null}', 'a');
--> 12	{"b":1}	
SELECT JSONExtractInt('{"a":1,"a":2}', 'a'), JSONExtractIntCaseInsensitive('{"Key":3}', 'kEY');
--> 1	3

-- Escapes are read, and raw text loses only its spaces.
SELECT JSONExtractString('{"a":"\\u00e9\\ud83d\\ude00\\/"}', 'a'), JSONExtractInt('{"\\u0061":4}', 'a');
--> é😀/	4
SELECT JSONExtractRaw('{"a": [1, {"b" : "x y"}]}', 'a'), JSONExtractRaw('{}', 'a');
--> [1,{"b":"x y"}]	
SELECT JSONExtractArrayRaw('[1, "a", [2]]'), JSONExtractKeys('{"b":1,"a":2}'), JSONExtractKeysAndValuesRaw('{"a":[1],"b":"x"}');
--> ['1','"a"','[2]']	['b','a']	[('a','[1]'),('b','"x"')]

-- A type says how to read a whole value.
SELECT JSONExtract('[1,null,"3"]', 'Array(Nullable(UInt8))'), JSONExtract('[[1],[]]', 'Array(Array(Int8))');
--> [1,NULL,3]	[[1],[]]
SELECT JSONExtract('{"b":"x","a":1}', 'Tuple(a Int8, b String, c Float64)'), JSONExtract('[1,"x"]', 'Tuple(Int8, String)');
--> (1,'x',0)	(1,'x')
SELECT JSONExtract('{"a":1,"b":2}', 'Map(String, UInt8)'), JSONExtractKeysAndValues('{"a":1,"b":"x"}', 'Int8');
--> {'a':1,'b':2}	[('a',1)]
SELECT JSONExtract('{"d":"2031-05-06"}', 'd', 'Date'), JSONExtract('{"p":19.99}', 'p', 'Decimal(9, 2)'), JSONExtract('"b"', 'Enum8(\'a\' = 1, \'b\' = 2)');
--> 2031-05-06	19.99	b

-- Unlike ClickHouse, which goes by way of a float, a decimal keeps all its digits.
SELECT JSONExtract('0.1234567890123456789', 'Decimal(38, 19)');
--> 0.1234567890123456789

-- Paths of SQL/JSON.
SELECT JSON_VALUE('{"a":{"b":"x"}}', '$.a.b'), JSON_VALUE('{"a":{"b":"x"}}', '$.a'), JSON_VALUE('{"a":[4,5]}', '$.a[1]');
--> x		5
SELECT JSON_QUERY('{"a":[{"b":1},{"b":2}]}', '$.a[*].b'), JSON_QUERY('{"a":1}', '$.z'), JSON_EXISTS('{"a":null}', '$.a');
--> [1, 2]		1
SELECT isValidJSON('{"a":1}'), isValidJSON('{"a":1,}'), isValidJSON(''), isValidJSON('1 2'), JSONArrayLength('[1,[2,3]]'), JSONArrayLength('{}');
--> 1	0	0	0	2	\N
SELECT JSONMergePatch('{"a":1,"b":{"c":1}}', '{"b":{"d":2}}');
--> {"a":1,"b":{"c":1,"d":2}}

-- The simple forms take the first such key at any depth.
SELECT simpleJSONExtractInt('{"x":{"a":-3},"a":4}', 'a'), simpleJSONExtractString('{"a":"x\\ty"}', 'a'), simpleJSONHas('{"a":1}', 'b');
--> -3	x\ty	0
SELECT simpleJSONExtractRaw('{"a":[1,"]"],"b":2}', 'a'), simpleJSONExtractBool('{"a":true}', 'a'), simpleJSONExtractFloat('{"a":"2.5x"}', 'a');
--> [1,"]"]	1	2.5
SELECT simpleJSONExtractInt('{"a":18446744073709551615}', 'a'), simpleJSONExtractUInt('{"a":18446744073709551615}', 'a');
--> 0	18446744073709551615

-- Any value can be written, but a NULL by itself stays NULL.
SELECT toJSONString(map('a', [1, NULL])), toJSONString('a"/\n'), toJSONString(toDate('2031-05-06')), toJSONString((1, true, nan));
--> {"a":[1,null]}	"a\\"\\/\\n"	"2031-05-06"	[1,true,null]
SELECT toJSONString(CAST((1, 'x') AS Tuple(id UInt8, name String)));
--> {"id":1,"name":"x"}
SELECT toJSONString(nullIf(number, 0)) AS r, toTypeName(r) FROM numbers(2);
--> \N	Nullable(String)
--> 1	Nullable(String)

-- Numbers keep their spelling where a document is only cut, and stay floats where it is laid out.
SELECT JSONRemove('{"a":1.50,"b":2e3,"c":0}', '$.c');
--> {"a":1.50,"b":2e3}
SELECT prettyPrintJSON('{"a":[2.0,1]}');
--> {\n    "a": [\n        2.0,\n        1\n    ]\n}

-- A member that is null is listed only if the type can say so.
SELECT JSONExtractKeysAndValues('{"a":null,"b":1}', 'Int8'), JSONExtractKeysAndValues('{"a":null,"b":1}', 'Nullable(Int8)'), JSONExtractKeysAndValues('{"a":null}', 'String');
--> [('b',1)]	[('a',NULL),('b',1)]	[]

-- A fraction is cut off for an integer of any width.
SELECT JSONExtract('-7.9', 'Int8'), JSONExtract('-7.9', 'Int256');
--> -7	-7

-- `true` is 1 only to the function that is given a type.
SELECT JSONExtractInt('true'), JSONExtractUInt('true'), JSONExtractFloat('true'), JSONExtract('true', 'Int64');
--> 0	0	0	1

-- What is kept stays as it was written.
SELECT JSONRemove('{"a":"\\u00e9","b":[true,null],"c":0}', '$.c');
--> {"a":"\\u00e9","b":[true,null]}
