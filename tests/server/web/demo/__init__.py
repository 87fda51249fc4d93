"""For each tab, `fill(world)`: a believable day to look at.

`OPTIONS`, if a module has it, goes to the world. `ADDRESSES` lists the tab's views, if there are several.
"""
