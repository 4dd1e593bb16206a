"""The makings of a model that gives plainly lit 3D pictures the light of a path tracer."""
