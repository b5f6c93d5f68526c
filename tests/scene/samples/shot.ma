//Maya ASCII 2024 scene
//Name: shot.ma
//Codeset: 1252
file -rdi 1 -ns "hero" -rfn "heroRN" -op "v=0;" -typ "mayaAscii" "C:/show/assets//rig.ma";
file -r -ns "hero" -dr 1 -rfn "heroRN" -op "v=0;"
		 -typ "mayaAscii" "C:/show/assets//rig.ma";
requires maya "2024";
currentUnit -l centimeter -a degree -t pal;
fileInfo "note" "a; b // c";
createNode transform -s -n "persp";
createNode nucleus -n "nucleus1";
	setAttr ".grty" 30;
createNode transform -n "nCloth1";
	setAttr -l on ".t";
createNode nCloth -n "nClothShape1" -p "nCloth1";
	setAttr ".pos0" -type "vectorArray" 0 ;
	setAttr ".nid" 5;
	setAttr ".thss" 0.05;
	setAttr ".scfl" 3;
	setAttr ".fmt" 1;
	setAttr ".fpv" -type "doubleArray" 5 1 0.5 0.25 0 1 ;
	setAttr -s 2 ".fsc[0:1]"  0 1 1 1 0 1;
	setAttr ".lsou" yes;
createNode transform -n "nRigid1";
createNode nRigid -n "nRigidShape1" -p "nRigid1";
	setAttr ".nid" 8;
createNode transform -n "dynamicConstraint1";
createNode dynamicConstraint -n "dynamicConstraintShape1" -p "dynamicConstraint1";
	setAttr ".crr" 0;
createNode fosterParent -n "heroRNfosterParent1";
createNode mesh -n "outputCloth1" -p "heroRNfosterParent1";
createNode nComponent -n "nComponent1";
	setAttr ".ct" 2;
	setAttr -s 2 ".ci[0:1]"  0 1;
createNode polySmoothFace -n "polySmoothFace1";
	setAttr ".ics" -type "componentList" 1 "f[*]";
createNode animCurveTL -n "body_translateX";
	setAttr ".tan" 2;
	setAttr ".wgt" no;
	setAttr -s 2 ".ktv[0:1]"  1 0 11 1;
createNode reference -n "heroRN";
	setAttr -s 3 ".phl";
	setAttr ".phl[1]" 0;
	setAttr ".ed" -type "dataReferenceEdits" 
		"heroRN"
		"heroRN" 0
		"heroRN" 7
		0 "|heroRNfosterParent1|outputCloth1" "|hero:sheet" "-s -r "
		1 |hero:body "mass" "mass" " -ci 1 -k 1 -dv 3 -at \"double\""
		2 "|hero:sheet" "translate" " -type \"double3\" 0 3 0"
		2 "|hero:sheet|hero:sheetShape" "intermediateObject" " 1"
		5 3 "heroRN" "|hero:sheet|hero:sheetShape.worldMesh" "heroRN.placeHolderList[1]" 
		""
		5 3 "heroRN" "|hero:body|hero:bodyShape.worldMesh" "heroRN.placeHolderList[2]" ""
		5 4 "heroRN" "|hero:body.translateX" "heroRN.placeHolderList[3]" "";
lockNode -l 1 ;
createNode script -n "sceneConfigurationScriptNode";
	setAttr ".b" -type "string" ("playbackOptions -min 1 -max 6 -ast 0 "
		+ "-aet 9; createNode \"transform\" -n \"intruder\";\n");
	setAttr ".st" 6;
select -ne :time1;
	setAttr ".o" 2;
connectAttr "heroRN.phl[1]" "nClothShape1.imsh";
connectAttr "heroRN.phl[2]" "nRigidShape1.imsh";
connectAttr "body_translateX.o" "heroRN.phl[3]";
connectAttr ":time1.o" "nucleus1.cti";
connectAttr "nClothShape1.cust" "nucleus1.niao[0]";
connectAttr "nClothShape1.stst" "nucleus1.nias[0]";
connectAttr "nRigidShape1.cust" "nucleus1.nipo[0]";
connectAttr "nRigidShape1.stst" "nucleus1.nips[0]";
connectAttr "dynamicConstraintShape1.evs" "nucleus1.is[0]";
connectAttr "dynamicConstraintShape1.evc" "nucleus1.ic[0]";
connectAttr "nucleus1.stf" "nClothShape1.stf";
connectAttr "nucleus1.stf" "nRigidShape1.stf";
connectAttr "nucleus1.noao[0]" "nClothShape1.nxst";
connectAttr "nClothShape1.omsh" "polySmoothFace1.ip";
connectAttr "polySmoothFace1.out" "outputCloth1.i";
connectAttr "nClothShape1.nuid" "nComponent1.obid";
connectAttr "nComponent1.ocp" "dynamicConstraintShape1.cid[0]";
// End of shot.ma
