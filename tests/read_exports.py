"""Prints, as JSON, what VTK and USD read in the two exports of a run: read_exports.py FILE.pvd FILE.usda"""

import json
import math
import sys
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from pxr import Gf, Usd, UsdGeom, UsdShade
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader


def vtk_data(path):
    reader = vtkXMLPolyDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def extent(points):
    return [[pick(point[axis] for point in points) for axis in range(3)] for pick in (min, max)]


def vtk_meshes(paths):
    corners = defaultdict(list)
    for data in map(vtk_data, paths):
        for at in range(data.GetNumberOfPolys()):
            points = data.GetCell(at).GetPoints()
            corners[data.GetCellData().GetArray("id").GetValue(at)] += [points.GetPoint(corner) for corner in range(3)]
    return {mesh: extent(points) for mesh, points in corners.items()}


def vtk_cords(paths):
    return [
        [data.GetCellData().GetArray("kind").GetValue(at), *data.GetPoint(2 * at), *data.GetPoint(2 * at + 1)]
        for data in map(vtk_data, paths)
        for at in range(data.GetNumberOfLines())
    ]


def usd_cords(stage, code):
    curves = UsdGeom.BasisCurves(stage.GetPrimAtPath("/Crumple/Cords"))
    if not curves:
        return []
    points, kinds = curves.GetPointsAttr().Get(code), UsdGeom.PrimvarsAPI(curves).GetPrimvar("kind").Get()
    assert sum(curves.GetCurveVertexCountsAttr().Get()) == len(points)
    return [[kind, *points[2 * at], *points[2 * at + 1]] for at, kind in enumerate(kinds)]


def usd_meshes(stage, code):
    meshes = [UsdGeom.Mesh(prim) for prim in stage.GetDefaultPrim().GetChildren() if prim.IsA(UsdGeom.Mesh)]
    return {
        mesh.GetPrim().GetName().removeprefix("Mesh"): extent(
            [mesh.ComputeLocalToWorldTransform(code).Transform(point) for point in mesh.GetPointsAttr().Get()]
        )
        for mesh in meshes
    }


def vtk_frame(paths, time):
    data = vtk_data(paths[0])
    assert data.GetNumberOfVerts() == data.GetNumberOfPoints() > 0
    points, fields = data.GetPointData(), data.GetFieldData()
    names, ids = fields.GetAbstractArray("names"), fields.GetArray("named_ids")
    bodies = {}
    for at in range(data.GetNumberOfPoints()):
        keys = ("size", "orientation", "velocity", "angular_velocity", "state", "shape")
        body = {key: points.GetArray(key).GetTuple(at) for key in keys}
        bodies[points.GetArray("id").GetValue(at)] = body | {"position": data.GetPoint(at)}
    named = {ids.GetValue(at): names.GetValue(at) for at in range(names.GetNumberOfValues())}
    return {"time": time, "bodies": bodies, "names": named, "meshes": vtk_meshes(paths[1:]), "cords": vtk_cords(paths[1:])}


def usd_frame(stage, code):
    instancer = UsdGeom.PointInstancer(stage.GetPrimAtPath("/Crumple/Bodies"))
    prim = instancer.GetPrim()
    transforms = instancer.ComputeInstanceTransformsAtTime(code, code, instancer.IncludeProtoXform, instancer.IgnoreMask)
    shapes = [stage.GetPrimAtPath(path).IsA(UsdGeom.Sphere) for path in instancer.GetPrototypesRel().GetTargets()]
    states = UsdGeom.PrimvarsAPI(prim).GetPrimvar("state").Get(code)
    names = [stage.GetPrimAtPath(path).GetName() for path in instancer.GetPrototypesRel().GetTargets()]
    prototypes = instancer.GetProtoIndicesAttr().Get(code)
    assert [{"CrushingBox": 1, "CompactedBox": 2}.get(names[each], 0) for each in prototypes] == list(states)
    bodies, ids = {}, instancer.GetIdsAttr().Get(code) or range(len(transforms))
    for at, transform in enumerate(transforms):
        if ids[at] not in instancer.GetInvisibleIdsAttr().Get(code):
            turn = instancer.GetOrientationsAttr().Get(code)[at]
            bodies[ids[at]] = {
                "position": list(transform.Transform(Gf.Vec3d(0))),
                "size": list(instancer.GetScalesAttr().Get(code)[at]),
                "orientation": [*turn.imaginary, turn.real],
                "velocity": list(instancer.GetVelocitiesAttr().Get(code)[at]),
                "angular_velocity": [math.radians(part) for part in instancer.GetAngularVelocitiesAttr().Get(code)[at]],
                "state": [states[at]],
                "shape": [int(shapes[instancer.GetProtoIndicesAttr().Get(code)[at]])],
            }
    named = dict(zip(prim.GetAttribute("crumple:namedIds").Get(), prim.GetAttribute("crumple:names").Get(), strict=True))
    time = code / stage.GetTimeCodesPerSecond()
    return {"time": time, "bodies": bodies, "names": named, "meshes": usd_meshes(stage, code), "cords": usd_cords(stage, code)}


def main(pvd, usda):
    parts = defaultdict(list)
    for each in ElementTree.parse(pvd).iter("DataSet"):
        parts[float(each.get("timestep"))].append(Path(pvd).parent / each.get("file"))
    vtk = [vtk_frame(paths, time) for time, paths in parts.items()]
    stage = Usd.Stage.Open(usda)
    prototypes = stage.GetPrimAtPath("/Crumple/Bodies/Prototypes").GetChildren()
    shaders = [UsdShade.MaterialBindingAPI(each).ComputeBoundMaterial()[0].ComputeSurfaceSource()[0] for each in prototypes]
    assert len({tuple(shader.GetInput("diffuseColor").Get()) for shader in shaders}) == 4
    codes = stage.GetPrimAtPath("/Crumple/Bodies").GetAttribute("positions").GetTimeSamples()
    assert (codes[0], codes[-1]) == (stage.GetStartTimeCode(), stage.GetEndTimeCode())
    json.dump([vtk, [usd_frame(stage, code) for code in codes]], sys.stdout)


main(*sys.argv[1:])
