-- A position finds its cell, and the cell gives back its centre and its corners.
SELECT geoToH3(48.2, 16.37, level) AS cell, h3ToString(cell), h3GetResolution(cell), h3GetBaseCell(cell), h3IsResClassIII(cell) FROM values('level UInt8', 0, 5, 15);
--> 577023702256844799	801ffffffffffff	0	15	0
--> 599508008522743807	851e15b7fffffff	5	15	1
--> 644544003837281181	8f1e15b46d4439d	15	15	1
SELECT round(centre.latitude, 6), round(centre.longitude, 6) FROM (SELECT h3ToGeo(stringToH3('851e15b7fffffff')) AS centre);
--> 48.195939	16.413621
SELECT arrayMap(corner -> (round(corner.1, 4), round(corner.2, 4)), h3ToGeoBoundary(599508008522743807));
--> [(48.2347,16.2945),(48.149,16.2971),(48.1102,16.416),(48.157,16.5326),(48.2427,16.5304),(48.2816,16.4112)]

-- Two settings put the longitude first.
SELECT geoToH3(16.37, 48.2, 5) SETTINGS geotoh3_argument_order = 'lon_lat';
--> 599508008522743807
SELECT round(h3ToGeo(599508008522743807).1) SETTINGS h3togeo_lon_lat_result_order = 1;
--> 16

-- A parent cannot be finer than its cell, nor a child coarser.
SELECT level, h3ToParent(599508008522743807, level), h3ToCenterChild(599508008522743807, level), length(h3ToChildren(599508008522743807, level)) FROM values('level UInt8', 4, 5, 7);
--> 4	595004411042856959	0	0
--> 5	599508008522743807	599508008522743807	1
--> 7	0	608515206720520191	49

-- Around a hexagon, and around a pentagon, which has five neighbours.
SELECT h3kRing(599508008522743807, 1), h3HexRing(599508008522743807, toUInt16(1));
--> [599508008522743807,599508007449001983,599508003154034687,599508004227776511,599506957329498111,599506961624465407,599506949813305343]	[599506949813305343,599508007449001983,599508003154034687,599508004227776511,599506957329498111,599506961624465407]
WITH h3GetPentagonIndexes(2)[1] AS pentagon SELECT h3IsPentagon(pentagon), arraySort(h3kRing(pentagon, 1)), h3GetUnidirectionalEdgesFromHexagon(pentagon), arraySort(h3GetFaces(pentagon));
--> 1	[585609238802333695,585610338313961471,585610888069775359,585611437825589247,585611987581403135,585612537337217023]	[0,1306185179181613055,1378242773219540991,1450300367257468927,1522357961295396863,1594415555333324799]	[0,1,2,3,4]
SELECT h3HexRing(h3GetPentagonIndexes(2)[1], toUInt16(1));
--! INCORRECT_DATA at `h3HexRing(h3GetPentagonIndexes(2)[1], toUInt16(1))`

-- Steps and lines join cells of one resolution.
WITH geoToH3(48.2, 16.37, 4) AS vienna, geoToH3(47.5, 19.04, 4) AS budapest SELECT h3Distance(vienna, budapest), h3Line(vienna, budapest), h3Distance(vienna, h3ToParent(budapest, 3)), h3IndexesAreNeighbors(vienna, budapest);
--> 5	[595004411042856959,595003113962733567,595003062423126015,595003071013060607,595003148322471935,595003156912406527]	-1	0

-- An edge leads from a cell to its neighbour.
WITH h3GetUnidirectionalEdge(599508008522743807, 599506957329498111) AS edge SELECT edge, h3UnidirectionalEdgeIsValid(edge), h3IsValid(edge), h3GetIndexesFromUnidirectionalEdge(edge), round(h3ExactEdgeLengthM(edge), 3);
--> 1248026354864095231	1	0	(599508008522743807,599506957329498111)	9531.767

-- Averages for a resolution, and the true area of a cell.
SELECT h3NumHexagons(7), round(h3HexAreaKm2(7), 6), h3EdgeLengthM(7), h3EdgeLengthKm(13), round(h3EdgeAngle(7), 9), round(h3CellAreaM2(599508008522743807));
--> 98825162	5.161293	1406.475763	0.00409201	0.012648726	249938370

-- A polygon is covered by the cells with their centre in it, by those wholly in it, or by all that touch it.
WITH [[(16., 48.), (16., 48.5), (16.8, 48.5), (16.8, 48.)], [(16.3, 48.2), (16.5, 48.2), (16.5, 48.3), (16.3, 48.3)]] AS area SELECT arraySort(h3PolygonToCells(area, 5)), arrayMap(mode -> length(h3PolygonToCellsWithContainment(area, 6, mode)), [0, 1, 2]);
--> [599506710368878591,599506946592079871,599506947665821695,599506948739563519,599506949813305343,599506955182014463,599506957329498111,599506959476981759,599506961624465407,599508003154034687,599508004227776511,599508007449001983,599508008522743807,599508009596485631]	[89,62,115]

-- What is no cell, no edge, no resolution or no position is refused, and so is a result that is too large.
SELECT h3ToParent(toUInt64(7), 1);
--! INCORRECT_DATA at `h3ToParent(toUInt64(7), 1)`
SELECT h3ExactEdgeLengthM(599508008522743807);
--! INCORRECT_DATA at `h3ExactEdgeLengthM(599508008522743807)`
SELECT h3NumHexagons(16);
--! ARGUMENT_OUT_OF_BOUND at `h3NumHexagons(16)`
SELECT geoToH3(91., 0., 1);
--! ARGUMENT_OUT_OF_BOUND at `geoToH3(91., 0., 1)`
SELECT stringToH3('cell');
--> 206
SELECT h3ToChildren(geoToH3(0., 0., 0), 15);
--! TOO_LARGE_ARRAY_SIZE at `h3ToChildren(geoToH3(0., 0., 0), 15)`
SELECT h3kRing(599508008522743807, 10001);
--! PARAMETER_OUT_OF_BOUND at `h3kRing(599508008522743807, 10001)`
SELECT h3PolygonToCells([(0., 0.), (0., 60.), (60., 0.)], 15);
--! TOO_LARGE_ARRAY_SIZE at `h3PolygonToCells([(0., 0.), (0., 60.), (60., 0.)], 15)`

-- A sliver has few cells, but its outline passes too many.
SELECT h3PolygonToCells([(0, 0), (170, 0.00000001), (170, 0)], 15);
--! TOO_LARGE_ARRAY_SIZE at `h3PolygonToCells([(0, 0), (170, 0.00000001), (170, 0)], 15)`
