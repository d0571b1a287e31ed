-- A value goes into a Variant as its own type, and text as the first type that can read it.
SELECT CAST(toUInt8(1) AS Variant(UInt8, String)) AS v, variantType(v);
--> 1	UInt8
SELECT CAST(arrayJoin(['7', '[1]', 'x']) AS Variant(UInt8, Array(UInt8), String)) AS v, variantType(v);
--> 7	UInt8
--> [1]	Array(UInt8)
--> x	String
SELECT CAST(NULL AS Variant(UInt8, String)) AS v, variantType(v), isNull(v);
--> \N	None	1
SELECT toTypeName(CAST(NULL AS Variant(UInt8, String, Date, UInt8)));
--> Variant(Date, String, UInt8)
SELECT CAST(toInt64(1) AS Variant(UInt8, Date));
--! CANNOT_CONVERT_TYPE at `CAST(toInt64(1) AS Variant(UInt8, Date))`

-- Values with no common type meet in a Variant.
SELECT if(number = 0, 'a', number) AS v, toTypeName(v) FROM numbers(2);
--> a	Variant(String, UInt64)
--> 1	Variant(String, UInt64)
SELECT [materialize(1), 'a', NULL] AS v, toTypeName(v);
--> [1,'a',NULL]	Array(Variant(String, UInt8))
SELECT multiIf(number = 0, [1], number = 1, 'a', NULL) AS v, variantType(v) FROM numbers(3);
--> [1]	Array(UInt8)
--> a	String
--> \N	None
SELECT map('a', 1, 'b', 'x') AS m, m['b'], toTypeName(m);
--> {'a':1,'b':'x'}	x	Map(String, Variant(String, UInt8))

-- An element is NULL, or empty, where the value has another type.
SELECT variantElement(v, 'String'), variantElement(v, 'UInt64'), v.String FROM (SELECT if(number = 0, 'a', number) AS v FROM numbers(2));
--> a	\N	a
--> \N	1	\N
SELECT variantElement(v, 'Array(UInt8)') FROM (SELECT if(number = 0, [1], 'a') AS v FROM numbers(2));
--> [1]
--> []
SELECT variantElement(if(materialize(1), 'a', 1), 'Date');
--! ILLEGAL_TYPE_OF_ARGUMENT at `variantElement(if(materialize(1), 'a', 1), 'Date')`

-- A cast out of it converts each value by its own type.
SELECT CAST(v AS String), CAST(v AS Nullable(UInt8)) FROM (SELECT if(number = 0, '12', number) AS v FROM numbers(2));
--> 12	12
--> 1	1
SELECT toString(v), toJSONString(v) FROM (SELECT if(number = 0, 'a', [number]) AS v FROM numbers(2));
--> a	"a"
--> [1]	[1]

-- A Dynamic holds a value of any type, and remembers which.
SELECT CAST(toInt16(1) AS Dynamic) AS d, dynamicType(d);
--> 1	Int16
SELECT dynamicType(CAST([1, NULL] AS Dynamic)), dynamicType(CAST('1' AS Dynamic)), dynamicType(CAST(NULL AS Dynamic)), dynamicType(CAST(toNullable(1) AS Dynamic));
--> Array(Nullable(UInt8))	String	None	UInt8
SELECT dynamicElement(d, 'UInt64'), dynamicElement(d, 'String'), d.Date FROM (SELECT if(number = 0, CAST('a' AS Dynamic), CAST(number AS Dynamic)) AS d FROM numbers(2));
--> \N	a	\N
--> 1	\N	\N
SELECT CAST(CAST(1.5 AS Dynamic) AS Int8), CAST(CAST('7' AS Dynamic) AS Int8), CAST(CAST(NULL AS Dynamic) AS Nullable(Int8));
--> 1	7	\N

-- A function is called for each type that the values have.
SELECT d + 1 AS r, dynamicType(r) FROM (SELECT if(number = 0, CAST(0.5 AS Dynamic), CAST(number AS Dynamic)) AS d FROM numbers(2));
--> 1.5	Float64
--> 2	UInt64
SELECT length(d) FROM (SELECT if(number = 0, CAST('abc' AS Dynamic), CAST([1] AS Dynamic)) AS d FROM numbers(2));
--> 3
--> 1
SELECT d > 0.7 FROM (SELECT if(number = 0, CAST(0.5 AS Dynamic), CAST(number AS Dynamic)) AS d FROM numbers(2));
--> 0
--> 1
SELECT upper(CAST(materialize(1) AS Dynamic));
--! ILLEGAL_TYPE_OF_ARGUMENT at `upper(CAST(materialize(1) AS Dynamic))`
SELECT ifNull(d, 'none') FROM (SELECT CAST(nullIf(number, 0) AS Dynamic) AS d FROM numbers(2));
--> none
--> 1

-- The JSON type keeps paths in order, with a type for each value and none for null.
SELECT CAST('{"b":1,"a":{"y":"x","x":null}}' AS JSON) AS j, JSONAllPaths(j);
--> {"a":{"y":"x"},"b":1}	['a.y','b']
SELECT JSONAllPathsWithTypes(CAST('{"i":-1,"f":1.5,"s":"a","d":"2031-05-06","t":true,"l":[1,2]}' AS JSON));
--> {'d':'Date','f':'Float64','i':'Int64','l':'Array(Nullable(Int64))','s':'String','t':'Bool'}
SELECT j.a.b, j.missing, j.a.b.:Int64, j.a.b.:String, j.^a FROM (SELECT CAST('{"a":{"b":7}}' AS JSON) AS j);
--> 7	\N	7	\N	{"b":7}
SELECT CAST('{"a.b":1}' AS JSON), CAST('{"a":{}}' AS JSON);
--> {"a":{"b":1}}	{}
SELECT j, j.id, toTypeName(j.id) FROM (SELECT CAST('{"secret":1}' AS JSON(id UInt8, SKIP secret)) AS j);
--> {"id":0}	0	UInt8
SELECT CAST(map('k', 1) AS JSON), CAST(CAST((1, 'x') AS Tuple(a UInt8, b String)) AS JSON);
--> {"k":1}	{"a":1,"b":"x"}
SELECT CAST('[1]' AS JSON);
--! INCORRECT_DATA at `CAST('[1]' AS JSON)`
SELECT distinctJSONPaths(CAST(arrayJoin(['{"a":1}', '{"b":{"c":2}}']) AS JSON));
--> ['a','b.c']
