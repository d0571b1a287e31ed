-- Geometric types keep their names in a stored table, and act as the arrays and tuples that they are.
CREATE TABLE places (id UInt8, gate Point, wells MultiPoint, path LineString, paths MultiLineString, fence Ring, plot Polygon, estate MultiPolygon) ENGINE = MergeTree ORDER BY id;
INSERT INTO places VALUES (1, (1, 2), [(1, 1)], [(0, 0), (3, 4)], [[(0, 0), (1, 0)]], [(0, 0), (0, 2), (2, 0)], [[(0, 0), (0, 2), (2, 0), (0, 0)]], [[[(0, 0), (0, 2), (2, 0)]]]);
INSERT INTO places (id) VALUES (2);
SELECT * FROM places ORDER BY id;
--> 1	(1,2)	[(1,1)]	[(0,0),(3,4)]	[[(0,0),(1,0)]]	[(0,0),(0,2),(2,0)]	[[(0,0),(0,2),(2,0),(0,0)]]	[[[(0,0),(0,2),(2,0)]]]
--> 2	(0,0)	[]	[]	[]	[]	[]	[]
SELECT * APPLY toTypeName FROM places LIMIT 1;
--> UInt8	Point	MultiPoint	LineString	MultiLineString	Ring	Polygon	MultiPolygon
SELECT gate.2, length(path), plot[1][2], gate = (1, 2) FROM places WHERE gate IN ((1, 2), (3, 4));
--> 2	2	(0,2)	1
SELECT gate, path FROM places WHERE id = 1 FORMAT JSONEachRow;
--> {"gate":[1,2],"path":[[0,0],[3,4]]}

-- The elements of a shape are shapes too, but an array of shapes is only an array.
SELECT toTypeName(paths[1]), toTypeName(estate[1]), toTypeName(estate[1][1]), toTypeName(fence[1]), toTypeName([fence[1]]), toTypeName([plot[1], fence]) FROM places LIMIT 1;
--> LineString	Polygon	Ring	Point	Array(Point)	Array(Ring)

-- A line stays a line on its way through other functions.
SELECT wkt(any(path)), wkt(groupArray(path)[1]), wkt(any(if(id = 1, path, paths[1]))) FROM places WHERE id = 1;
--> LINESTRING(0 0,3 4)	LINESTRING(0 0,3 4)	LINESTRING(0 0,3 4)

-- A Geometry holds any shape, or NULL.
CREATE TABLE features (id UInt8, figure Geometry) ENGINE = MergeTree ORDER BY id;
INSERT INTO features SELECT 1, readWKT('POINT (1 2)');
INSERT INTO features SELECT 2, readWKT('MULTIPOINT (1 2, 3 4)');
INSERT INTO features SELECT 3, plot FROM places WHERE id = 1;
INSERT INTO features SELECT 4, path FROM places WHERE id = 1;
INSERT INTO features VALUES (5, NULL);
SELECT toTypeName(figure), variantType(figure), figure, wkt(figure), figure.Polygon FROM features ORDER BY id;
--> Geometry	Point	(1,2)	POINT(1 2)	[]
--> Geometry	MultiPoint	[(1,2),(3,4)]	MULTIPOINT((1 2),(3 4))	[]
--> Geometry	Polygon	[[(0,0),(0,2),(2,0),(0,0)]]	POLYGON((0 0,0 2,2 0,0 0))	[[(0,0),(0,2),(2,0),(0,0)]]
--> Geometry	LineString	[(0,0),(3,4)]	LINESTRING(0 0,3 4)	[]
--> Geometry	None	\N	\N	[]
SELECT areaCartesian(figure), lengthCartesian(figure), toTypeName(flipCoordinates(figure)), flipCoordinates(figure) FROM features WHERE id < 5 ORDER BY id;
--> 0	0	Geometry	(2,1)
--> 0	0	Geometry	[(2,1),(4,3)]
--> 2	0	Geometry	[[(0,0),(2,0),(0,2),(0,0)]]
--> 0	5	Geometry	[(0,0),(4,3)]

-- A Dynamic tells shapes of one layout apart.
SELECT dynamicType(arrayJoin([fence::Dynamic, path::Dynamic, plot[1]::Dynamic])) FROM places WHERE id = 1;
--> Ring
--> LineString
--> Ring

-- Of types that differ only in their names, the first gives the name.
SELECT wkt(if(number = 0, [(0, 0), (1, 2)]::LineString, [(3., 4.), (5., 6.)])), toTypeName([[]::Ring, []::LineString]) FROM numbers(2);
--> LINESTRING(0 0,1 2)	Array(Ring)
--> LINESTRING(3 4,5 6)	Array(Ring)
SELECT svg((1234567., 0.00001234));
--> <circle cx="1.23457e+06" cy="1.234e-05" r="5" style=""/>
