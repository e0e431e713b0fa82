Creator "igraph"
Version 1
graph
[
  directed 0
  node
  [
    id 0
    name "a"
    label "a"
    club "x"
  ]
  node
  [
    id 1
    name "b"
    label "b"
    club "x"
  ]
  node
  [
    id 2
    name "c"
    label "c"
    club "y"
  ]
  node
  [
    id 3
    name "d"
    label "d"
    club "y"
  ]
  edge
  [
    source 1
    target 0
    weight 2.5
  ]
  edge
  [
    source 2
    target 0
    weight 1
  ]
  edge
  [
    source 2
    target 1
    weight 3
  ]
  edge
  [
    source 3
    target 2
    weight 4
  ]
]
