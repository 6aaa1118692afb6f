"""Prints, as JSON, what VTK and USD read in the two exports of a run: read_exports.py FILE.pvd FILE.usda"""

import json
import math
import sys
from pathlib import Path
from xml.etree import ElementTree

from pxr import Gf, Usd, UsdGeom
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader


def vtk_frame(path, time):
    reader = vtkXMLPolyDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    data = reader.GetOutput()
    assert data.GetNumberOfVerts() == data.GetNumberOfPoints() > 0
    points, fields = data.GetPointData(), data.GetFieldData()
    names, ids = fields.GetAbstractArray("names"), fields.GetArray("named_ids")
    bodies = {}
    for at in range(data.GetNumberOfPoints()):
        keys = ("size", "orientation", "velocity", "angular_velocity", "state", "shape")
        body = {key: points.GetArray(key).GetTuple(at) for key in keys}
        bodies[points.GetArray("id").GetValue(at)] = body | {"position": data.GetPoint(at)}
    named = {ids.GetValue(at): names.GetValue(at) for at in range(names.GetNumberOfValues())}
    return {"time": time, "bodies": bodies, "names": named}


def usd_frame(stage, code):
    instancer = UsdGeom.PointInstancer(stage.GetPrimAtPath("/Crumple/Bodies"))
    prim = instancer.GetPrim()
    transforms = instancer.ComputeInstanceTransformsAtTime(code, code, instancer.IncludeProtoXform, instancer.IgnoreMask)
    shapes = [stage.GetPrimAtPath(path).IsA(UsdGeom.Sphere) for path in instancer.GetPrototypesRel().GetTargets()]
    states = UsdGeom.PrimvarsAPI(prim).GetPrimvar("state").Get(code)
    bodies = {}
    for at, transform in enumerate(transforms):
        if at not in instancer.GetInvisibleIdsAttr().Get(code):
            turn = instancer.GetOrientationsAttr().Get(code)[at]
            bodies[at] = {
                "position": list(transform.Transform(Gf.Vec3d(0))),
                "size": list(instancer.GetScalesAttr().Get(code)[at]),
                "orientation": [*turn.imaginary, turn.real],
                "velocity": list(instancer.GetVelocitiesAttr().Get(code)[at]),
                "angular_velocity": [math.radians(part) for part in instancer.GetAngularVelocitiesAttr().Get(code)[at]],
                "state": [states[at]],
                "shape": [int(shapes[instancer.GetProtoIndicesAttr().Get()[at]])],
            }
    named = dict(zip(prim.GetAttribute("crumple:namedIds").Get(), prim.GetAttribute("crumple:names").Get(), strict=True))
    return {"time": code / stage.GetTimeCodesPerSecond(), "bodies": bodies, "names": named}


def main(pvd, usda):
    listed = ElementTree.parse(pvd).iter("DataSet")
    vtk = [vtk_frame(Path(pvd).parent / each.get("file"), float(each.get("timestep"))) for each in listed]
    stage = Usd.Stage.Open(usda)
    codes = stage.GetPrimAtPath("/Crumple/Bodies").GetAttribute("positions").GetTimeSamples()
    assert (codes[0], codes[-1]) == (stage.GetStartTimeCode(), stage.GetEndTimeCode())
    json.dump([vtk, [usd_frame(stage, code) for code in codes]], sys.stdout)


main(*sys.argv[1:])
