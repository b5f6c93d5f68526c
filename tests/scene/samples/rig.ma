//Maya ASCII 2024 scene
//Name: rig.ma
//Codeset: 1252
requires maya "2024";
currentUnit -l centimeter -a degree -t film;
createNode transform -s -n "persp";
createNode camera -s -n "perspShape" -p "persp";
	setAttr ".fl" 35;
createNode transform -n "body";
createNode mesh -n "bodyShape" -p "body";
createNode transform -n "sheet";
	rename -uid "D91EE9DA-47C1-10D9-C821-11A75EC5C263";
	addAttr -ci true -k true -sn "wear" -ln "wear" -dv 0.5 -min 0 -max 1 -at "double";
	setAttr ".t" -type "double3" 0 2 0 ;
	setAttr -l on ".rz";
createNode mesh -n "sheetShape" -p "sheet";
	setAttr -k off ".v";
	setAttr ".iog[0].og[1].gcl" -type "componentList" 2 "vtx[0:1]" "vtx[4]";
	setAttr ".uvst[0].uvsn" -type "string" "map1";
	setAttr -s 5 ".uvst[0].uvsp[0:4]" -type "float2" 0 0 1 0 1 1
		 0 1 0.5 2;
	setAttr ".clst[0].clsn" -type "string" "paint";
	setAttr -s 2 ".clst[0].clsp[0:1]"  1 0 0 1 0 0 1 1;
	setAttr ".pt[4]" -type "float3" 0 1e-001 0 ;
	setAttr ".pt[99]" -type "float3" 0 7 0 ;
	setAttr -s 5 ".vt";
	setAttr ".vt[0:2]"  0 0 0 1 0 0 1 0 -1;
	setAttr ".vt[3:4]" 0 0 -1 0.5 0 -2;
	setAttr -s 6 ".ed[0:5]"  3 2 0 0 1 0 1 2 1 0 3 0 2 4 0 4 3 0;
	setAttr -s 2 -ch 7 ".fc[0:1]" -type "polyFaces" 
		f 4 1 2 -1 -4
		mu 0 4 0 1 2 3
		mc 0 4 0 0 0 0
		f 3 0 4 5
		mu 0 3 3 2 4
		mc 0 3 1 1 1;
	setAttr ".cd" -type "dataPolyComponent" Index_Data Edge 0 ;
createNode polyCube -n "polyCube1";
	setAttr ".w" 4;
createNode objectSet -n "hem";
createNode lambert -n "lambert2";
	setAttr ".c" -type "float3" 0.5 0.25 0 ;
connectAttr "polyCube1.out" "bodyShape.i";
connectAttr "sheetShape.iog.og[1]" "hem.dsm" -na;
connectAttr "bodyShape.iog" ":initialShadingGroup.dsm" -na;
connectAttr "lambert2.msg" ":defaultShaderList1.s" -na;
// End of rig.ma
