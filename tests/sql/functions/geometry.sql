-- WKT is read in any letter case, and a polygon's rings are written closed.
SELECT wkt(readWKT(text)) FROM values('text String', 'point(1.5 -2)', 'MULTIPOINT ((1 2), (3 4))', 'LineString (0 0, 1e21 1)', 'MULTILINESTRING ((0 0, 1 1), (2 2, 3 3))', 'POLYGON ((0 0, 0 4, 4 0), (1 1, 2 1, 1 2))', 'MULTIPOLYGON (((0 0, 0 1, 1 0, 0 0)))', 'LINESTRING EMPTY', 'MULTIPOLYGON()');
--> POINT(1.5 -2)
--> MULTIPOINT((1 2),(3 4))
--> LINESTRING(0 0,1e21 1)
--> MULTILINESTRING((0 0,1 1),(2 2,3 3))
--> POLYGON((0 0,0 4,4 0,0 0),(1 1,2 1,1 2,1 1))
--> MULTIPOLYGON(((0 0,0 1,1 0,0 0)))
--> LINESTRING()
--> MULTIPOLYGON()
SELECT readWKTPoint('POINT (1 2) (3 4)');
--! CANNOT_PARSE_TEXT at `readWKTPoint('POINT (1 2) (3 4)')`
SELECT readWKTPoint('POINT Z (1 2 3)');
--! CANNOT_PARSE_TEXT at `readWKTPoint('POINT Z (1 2 3)')`
SELECT readWKTPoint('LINESTRING (1 2, 3 4)');
--! CANNOT_PARSE_TEXT at `readWKTPoint('LINESTRING (1 2, 3 4)')`
SELECT readWKTRing('POLYGON ((0 0, 0 4, 4 0), (1 1, 2 1, 1 2))');
--! CANNOT_PARSE_TEXT at `readWKTRing('POLYGON ((0 0, 0 4, 4 0), (1 1, 2 1, 1 2))')`
SELECT readWKTPolygon(repeat('GEOMETRYCOLLECTION(', 100000));
--! CANNOT_PARSE_TEXT at `readWKTPolygon(repeat('GEOMETRYCOLLECTION(', 100000))`

-- WKB is read in both byte orders, and a count that the bytes do not bear out is an error.
SELECT readWKBPoint(unhex('00000000013FF00000000000004000000000000000')), hex(wkb([(1, 2)]::MultiPoint));
--> (1,2)	0104000000010000000101000000000000000000F03F0000000000000040
SELECT readWKB(wkb([[[(0, 0), (0, 4), (4, 0)], [(1, 1), (2, 1), (1, 2)]]]::MultiPolygon));
--> [[[(0,0),(0,4),(4,0)],[(1,1),(2,1),(1,2)]]]
SELECT readWKBPolygon(unhex('0103000000FFFFFFFF'));
--! BAD_ARGUMENTS at `readWKBPolygon(unhex('0103000000FFFFFFFF'))`

-- SVG has outer rings clockwise, and holes the other way.
SELECT svg([[(0., 0.), (4., 0.), (0., 4.)], [(1., 1.), (1., 2.), (2.123456789, 1.)]], 'fill:red'), svg([(0, 0), (1, 2)]::LineString);
--> <g fill-rule="evenodd"><path d="M 0,0 L 0,4 L 4,0 L 0,0M 1,1 L 2.12346,1 L 1,2 L 1,1 z " style="fill:red"/></g>	<polyline points="0,0 1,2" style=";fill:none"/>

-- An area has the sign of its ring's direction.
SELECT polygonAreaCartesian(plot), polygonPerimeterCartesian(plot), lengthCartesian(plot) FROM values('plot Polygon', [[(0, 0), (0, 4), (3, 0), (0, 0)]], [[(0, 0), (3, 0), (0, 4), (0, 0)]], [[(0, 0), (0, 4), (4, 4), (4, 0), (0, 0)], [(1, 1), (2, 1), (2, 2), (1, 2), (1, 1)]]);
--> 6	12	0
--> -6	12	0
--> 15	20	0
SELECT polygonAreaCartesian([(0., 0.), (nan, 1.), (1., 0.)]);
--! ILLEGAL_TYPE_OF_ARGUMENT at `polygonAreaCartesian([(0., 0.), (nan, 1.), (1., 0.)])`

-- On the sphere a ring may go around a pole or across the date line.
SELECT round(polygonAreaSpherical(ring), 9), round(polygonPerimeterSpherical(ring), 9) FROM values('ring Ring', [(0, 70), (-120, 70), (120, 70), (0, 70)], [(175, 0), (175, 5), (-175, 5), (-175, 0), (175, 0)]);
--> 0.164064856	1.804258189
--> 0.015249983	0.522932944
SELECT round(lengthSpheroid([(16.37, 48.2), (10.75, 59.91), (-21.9, 64.15)]::LineString), 3);
--> 3104579.458

-- Overlays give their corners with all digits.
WITH [(0.1, 0.1), (0.1, 2.3), (2.3, 2.3), (2.3, 0.1)] AS a, [(1.7, 1.7), (1.7, 3.9), (3.9, 3.9), (3.9, 1.7)] AS b SELECT polygonsUnionCartesian(a, b), polygonsIntersectionCartesian(a, b), round(polygonAreaCartesian(polygonsSymDifferenceCartesian(a, b)), 9);
--> [[[(1.7,2.3),(1.7,3.9),(3.9,3.9),(3.9,1.7),(2.3,1.7),(2.3,0.1),(0.1,0.1),(0.1,2.3),(1.7,2.3)]]]	[[[(1.7,2.3),(2.3,2.3),(2.3,1.7),(1.7,1.7),(1.7,2.3)]]]	8.96
WITH [(170., 10.), (170., 30.), (-170., 30.), (-170., 10.)] AS a, [(175., 20.), (175., 40.), (-160., 40.), (-160., 20.)] AS b SELECT round(polygonAreaSpherical(polygonsIntersectionSpherical(a, b)), 9), round(polygonAreaSpherical(polygonsUnionSpherical(a, b)), 9);
--> 0.041112556	0.20528178

-- How a column of rings lies to a constant one: inside, on its slanted edge, across it, apart and the same.
WITH [(0., 0.), (0., 7.), (7., 0.)] AS fixed SELECT polygonsWithinCartesian(ring, fixed), polygonsIntersectCartesian(ring, fixed), polygonsEqualsCartesian(ring, fixed), round(polygonsDistanceCartesian(ring, fixed), 9), round(polygonsDistanceSpherical(ring, fixed), 9) FROM values('ring Ring', [(1, 1), (1, 2), (2, 1), (1, 1)], [(1, 1), (2.75, 4.25), (4.5, 2.5), (1, 1)], [(1, 1), (1, 9), (2, 1), (1, 1)], [(8, 8), (8, 9), (9, 8), (8, 8)], [(7, 0), (0, 0), (0, 7), (7, 0)]);
--> 1	1	0	0	0
--> 1	1	0	0	0
--> 0	1	0	0	0
--> 0	0	0	6.363961031	0.110532597
--> 1	1	1	0	0

-- Polygons on opposite sides of the Earth.
WITH [(0., 0.), (0., 1.), (1., 0.)] AS a, [(178., 0.), (178., 1.), (179., 0.)] AS b SELECT polygonsIntersectSpherical(a, b), round(polygonsDistanceSpherical(a, b), 9), length(polygonsUnionSpherical(a, b)), polygonsIntersectionSpherical(a, b);
--> 0	3.086403019	2	[]

-- Unlike ClickHouse, a constant polygon and one in a column hold the same points, those on the edge of a hole too.
WITH [arrayMap(step -> ((20 + step % 2 * 9) * cos(step * pi() / 25), (20 + step % 2 * 9) * sin(step * pi() / 25)), range(50)), [(-5., -5.), (5., -5.), (0., 5.)]] AS star, (number % 64 - 31.5, intDiv(number, 64) - 32.) AS point SELECT sum(pointInPolygon(point, star)), sum(pointInPolygon(point, materialize(star))) FROM numbers(4096);
--> 1775	1775

-- A constant polygon whose outline crosses itself is refused, unless a setting allows it.
SELECT pointInPolygon((3.5, 2.), [(0, 0), (4, 4), (4, 0), (0, 1)]);
--! BAD_ARGUMENTS at `pointInPolygon((3.5, 2.), [(0, 0), (4, 4), (4, 0), (0, 1)])`
SELECT pointInPolygon((3.5, 2.), [(0, 0), (4, 4), (4, 0), (0, 1)]) SETTINGS validate_polygons = 0;
--> 1

-- UTM and MGRS in both hemispheres, and in the wide zones of Norway and Svalbard.
SELECT round(utm.easting, 1), round(utm.northing, 1), utm.zone, utm.band, geoToMGRS(lon, lat), geoToMGRS(lon, lat, 1), round(UTMToGeo(utm.easting, utm.northing, utm.zone, utm.band).latitude, 6), round(MGRSToGeo(geoToMGRS(lon, lat)).latitude, 6) FROM (SELECT *, geoToUTM(lon, lat) AS utm FROM values('lon Float64, lat Float64', (16.37, 48.2), (-70.65, -33.45), (5.32, 60.39), (11.93, 78.92), (-176.5, -0.5)));
--> 601799.1	5339437.2	33	U	33UXP0179939437	33UXP03	48.2	48.200003
--> 346642.7	6297606.8	19	H	19HCC4664297606	19HCC49	-33.45	-33.450003
--> 297230.2	6700510.2	32	V	32VKN9723000510	32VKN90	60.39	60.390003
--> 434165.3	8762776.7	33	X	33XVH3416562776	33XVH36	78.92	78.919998
--> 555636.1	9944732.8	1	M	1MEV5563644732	1MEV54	-0.5	-0.500003
SELECT round(geoToUTM(16.37, 48.2, 34).easting), round(UTMToGeo(400000, 6000000, 19, 0).longitude, 6);
--> 156001	-70.111478
SELECT geoToUTM(0., 85.);
--! ARGUMENT_OUT_OF_BOUND at `geoToUTM(0., 85.)`
SELECT MGRSToGeo('33UXP013');
--! BAD_ARGUMENTS at `MGRSToGeo('33UXP013')`

-- The bounds of a map's tile, with a margin.
WITH MVTBoundingBox(4, 8, 5, 0.25) AS box SELECT box.min_lon, round(box.min_lat, 6), box.max_lon, round(box.max_lat, 6), MVTBoundingBoxMercator(2, 3, 0);
--> -5.625	36.597889	28.125	58.813742	(3221225472,0,4294967296,1073741824)
SELECT MVTBoundingBox(1, 2, 0);
--! ARGUMENT_OUT_OF_BOUND at `MVTBoundingBox(1, 2, 0)`

-- Many points in a constant polygon get the answers that each would alone, also on its edges and around its hole.
WITH [[(0., 0.), (64., 1.), (30., 20.), (63., 64.), (1., 50.)], [(8., 8.), (20., 9.), (9., 30.)]] AS polygon,
    (number % 140 / 2 - 3, intDiv(number, 140) / 2 - 3) AS point
SELECT countIf(pointInPolygon(point, polygon) != pointInPolygon(point, materialize(polygon))), countIf(pointInPolygon(point, polygon)) > 5000
FROM numbers(19600) FORMAT CSV;
--> 0,1
