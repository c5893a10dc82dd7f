# Written by `make reference`. Edit the code, not this file.
additionalProperties: false
properties:
  slide:
    description: The slide's id.
    minLength: 1
    title: Slide
    type: string
  patient:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: The patient, unless `cells.patient` is set.
    title: Patient
  cells:
    anyOf:
    - format: path
      type: string
    - type: 'null'
    default: null
    description: The cell table.
    title: Cells
  cell_labels:
    anyOf:
    - format: path
      type: string
    - type: 'null'
    default: null
    description: A second table with the cells' labels, joined by cell id.
    title: Cell Labels
  label_map:
    anyOf:
    - format: path
      type: string
    - type: 'null'
    default: null
    description: An image of tissue classes.
    title: Label Map
  image:
    anyOf:
    - format: path
      type: string
    - type: 'null'
    default: null
    description: A slide image or infrared cube.
    title: Image
  annotations:
    anyOf:
    - format: path
      type: string
    - type: 'null'
    default: null
    description: Outlines of regions.
    title: Annotations
  exclude:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: A reason to leave the slide out.
    title: Exclude
  cells_microns_per_unit:
    anyOf:
    - exclusiveMinimum: 0
      maximum: 1000000.0
      type: number
    - type: 'null'
    default: null
    description: Scale of `cells`.
    title: Cells Microns Per Unit
  label_map_microns_per_unit:
    anyOf:
    - exclusiveMinimum: 0
      maximum: 1000
      type: number
    - type: 'null'
    default: null
    description: Pixel size of `label_map`.
    title: Label Map Microns Per Unit
  image_microns_per_unit:
    anyOf:
    - exclusiveMinimum: 0
      maximum: 1000
      type: number
    - type: 'null'
    default: null
    description: Pixel size of `image`.
    title: Image Microns Per Unit
  annotations_microns_per_unit:
    anyOf:
    - exclusiveMinimum: 0
      maximum: 1000000.0
      type: number
    - type: 'null'
    default: null
    description: Scale of `annotations`.
    title: Annotations Microns Per Unit
required:
- slide
title: SheetRow
type: object
