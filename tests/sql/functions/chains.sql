-- The page that a visitor saw next to a chain of pages, from each kind of start and in both directions.
SET enable_funnel_functions = 1;
CREATE TABLE visits (visitor UInt8, time UInt32, page Nullable(String)) ENGINE = Memory;
INSERT INTO visits VALUES (1, 3, 'cart'), (1, 1, 'home'), (1, 2, 'shop'), (1, 4, 'shop'), (1, 5, 'exit'), (2, 1, 'shop'), (2, 2, NULL), (2, 3, 'home'), (3, 1, 'home');
SELECT visitor, sequenceNextNode('forward', 'head')(time, page, 1), sequenceNextNode('forward', 'head')(time, page, page = 'home', page = 'home', page = 'shop'), sequenceNextNode('backward', 'tail')(time, page, page != 'home', 1)
FROM visits GROUP BY visitor ORDER BY visitor;
--> 1	home	cart	shop
--> 2	shop	\N	\N
--> 3	home	\N	\N
SELECT visitor, sequenceNextNode('forward', 'first_match')(time, page, 1, page = 'shop'), sequenceNextNode('forward', 'last_match')(time, page, 1, page = 'shop'),
    sequenceNextNode('backward', 'first_match')(time, page, 1, page = 'shop'), sequenceNextNode('backward', 'last_match')(time, page, 1, page = 'shop', page = 'cart')
FROM visits GROUP BY visitor ORDER BY visitor;
--> 1	cart	exit	home	shop
--> 2	home	home	\N	\N
--> 3	\N	\N	\N	\N
SELECT sequenceNextNode('forward', 'tail')(time, page, 1) FROM visits;
--! BAD_ARGUMENTS at `sequenceNextNode('forward', 'tail')(time, page, 1)`

-- Patches apply in the order of their versions. A value replaces an older object, and an object an older value.
SELECT mergedJSONPatch(patch, version) FROM values('patch JSON, version Int8', ('{"a":{"x":1},"b":1}', 1), ('{"a":2,"b":{"y":1}}', 2), ('{"a":{"z":1}}', 3), ('{"b":7,"c":[1]}', 0));
--> {"a":{"z":1},"b":{"y":1},"c":[1]}
SELECT mergedJSONPatch(patch, 1), mergedJSONPatchIf(patch, 1, false) FROM values('patch JSON(n UInt8)', '{"n":5}');
--> {"n":5}	{"n":0}
