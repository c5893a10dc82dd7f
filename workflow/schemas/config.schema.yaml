# Written by `make reference`. Edit the code, not this file.
$defs:
  AssociationSettings:
    additionalProperties: false
    properties:
      ordered:
        additionalProperties:
          anyOf:
          - items:
              type: string
            minItems: 2
            type: array
          - additionalProperties:
              items:
                type: string
              minItems: 1
              type: array
            type: object
        default: {}
        description: 'Clinical columns to compare with subtypes, each with its values from low to high,
          as in `{grade: [1, 2, 3]}`, or its groups, as in `{stage: {early: [I, II], late: [III, IV]}}`.
          Covariates are compared without being listed.'
        title: Ordered
        type: object
      unordered:
        default: []
        description: Further columns to compare with subtypes, whose values have no order.
        items:
          type: string
        title: Unordered
        type: array
      stages:
        anyOf:
        - items:
            type: string
          type: array
        - type: 'null'
        default: null
        description: 'Columns across whose levels every feature is compared: from `ordered`, `unordered`
          or the categorical covariates. Default: one that is named `stage`.'
        title: Stages
      readers:
        default: []
        description: Columns of readers' grades, to compare with each other and with features.
        items:
          type: string
        title: Readers
        type: array
      grades:
        default: []
        description: 'The readers'' grades from low to high. Default: they are numbers.'
        items:
          type: string
        title: Grades
        type: array
      core_patients:
        default: 1000
        description: Agreement among a patient's ROIs is measured on a seeded sample of at most this many
          patients. 0 skips it.
        minimum: 0
        title: Core Patients
        type: integer
    title: AssociationSettings
    type: object
  BaselineSettings:
    additionalProperties: false
    properties:
      radius_um:
        default: 20
        description: Areas under G-cross and L-cross run from 0 to this.
        maximum: 250
        minimum: 1
        title: Radius Um
        type: number
      square_um:
        default: 50
        description: Side of the Morisita-Horn squares.
        maximum: 5000
        minimum: 1
        title: Square Um
        type: number
      scan_squares_um:
        default:
        - 4.5
        - 5
        - 5.5
        - 6
        description: Further Morisita-Horn squares, reported as a sensitivity scan.
        items:
          maximum: 5000
          minimum: 1
          type: number
        maxItems: 20
        title: Scan Squares Um
        type: array
      min_cells:
        default: 5
        description: Fewest cells of a type for an ROI's spatial measures.
        maximum: 100000
        minimum: 1
        title: Min Cells
        type: integer
    title: BaselineSettings
    type: object
  CellSettings:
    additionalProperties: false
    properties:
      x:
        anyOf:
        - type: string
        - items:
            type: string
          type: array
        default: []
        description: 'Column of x coordinates, or the two columns of a box''s edges. Default: that of
          the recognised format.'
        title: X
      y:
        anyOf:
        - type: string
        - items:
            type: string
          type: array
        default: []
        description: Column of y coordinates, as for `x`.
        title: Y
      type:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: 'Column of cell labels. Default: that of the recognised format.'
        title: Type
      roi:
        anyOf:
        - type: string
        - items:
            type: string
          type: array
        - type: 'null'
        default: null
        description: 'Column, or list of columns, naming the core or field of each cell. Default: the
          recognised format''s column of images. With `[]` a file is one ROI.'
        title: Roi
      patient:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: Column of patient ids, for a file of many. It overrides the sheet's.
        title: Patient
      microns_per_unit:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 1000000.0
          type: number
        - type: 'null'
        default: null
        description: µm in one unit of x and y. Required unless the file states its unit; never guessed.
        title: Microns Per Unit
      ignore:
        anyOf:
        - items:
            type: string
          type: array
        - additionalProperties:
            items:
              type: string
            type: array
          type: object
        default: []
        description: 'Labels of objects that are not cells, or such labels by column, as in `{Tissue Category:
          [Background]}`.'
        title: Ignore
      may_be_absent:
        default: []
        description: Labels, or whole cell types, that may match no cell in the cohort. Any other that
          matches none stops the run, as it is probably misspelt.
        items:
          type: string
        title: May Be Absent
        type: array
      nuclear_area:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: 'Column of nuclear areas: in µm² if its name says so, else in squared units of x
          and y. Default: that of the recognised format.'
        title: Nuclear Area
      id:
        anyOf:
        - type: string
        - items:
            type: string
          type: array
        default: []
        description: 'Column, or list of columns, by which the sheet''s `cell_labels` table is joined.
          Default: the recognised format''s cell id.'
        title: Id
      labels_id:
        anyOf:
        - type: string
        - items:
            type: string
          type: array
        default: []
        description: 'The same id in the `cell_labels` table. Default: the same names, or else its first
          column.'
        title: Labels Id
      decimal:
        anyOf:
        - enum:
          - point
          - comma
          type: string
        - type: 'null'
        default: null
        description: The decimal mark. Needed only if a table leaves `1,234` in doubt.
        title: Decimal
    title: CellSettings
    type: object
  Circular:
    additionalProperties: false
    properties:
      eccentricity_below:
        default: 0.8
        description: Eccentricity is under this.
        maximum: 1
        minimum: 0
        title: Eccentricity Below
        type: number
      convexity_above:
        default: 0.8
        description: And convexity is over this.
        maximum: 1
        minimum: 0
        title: Convexity Above
        type: number
      circularity_above:
        default: 0.5
        description: And circularity is over this.
        maximum: 1
        minimum: 0
        title: Circularity Above
        type: number
    title: Circular
    type: object
  ClinicalSettings:
    additionalProperties: false
    properties:
      file:
        description: 'The clinical table: CSV, TSV or .xlsx.'
        format: path
        title: File
        type: string
      patient:
        default: patient
        description: Column of patient ids.
        title: Patient
        type: string
      time_unit:
        anyOf:
        - enum:
          - days
          - weeks
          - months
          - years
          type: string
        - type: 'null'
        default: null
        description: Unit of times and horizons.
        title: Time Unit
      missing:
        anyOf:
        - items:
            type: string
          type: array
        - additionalProperties:
            items:
              type: string
            type: array
          type: object
        default: []
        description: 'Further values that mean missing: a list for every column, or a list by column,
          as in `{age: [999]}`.'
        title: Missing
      worksheet:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: 'The workbook''s sheet. Default: the first with the patient column.'
        title: Worksheet
      decimal:
        anyOf:
        - enum:
          - point
          - comma
          type: string
        - type: 'null'
        default: null
        description: The decimal mark. Needed only if the table leaves `1,234` in doubt.
        title: Decimal
      date_order:
        anyOf:
        - enum:
          - day_first
          - month_first
          type: string
        - type: 'null'
        default: null
        description: Needed only if the table leaves `01/02/2020` in doubt.
        title: Date Order
    required:
    - file
    title: ClinicalSettings
    type: object
  ClusterSettings:
    additionalProperties: false
    properties:
      min_cluster_size:
        default: 30
        description: Fewest cells in a cluster.
        maximum: 100000
        minimum: 4
        title: Min Cluster Size
        type: integer
      min_samples:
        default: 4
        description: The neighbour whose distance gives a cell's local density.
        maximum: 100
        minimum: 1
        title: Min Samples
        type: integer
      min_alpha_um:
        default: 10
        description: The first α tried for an outline.
        maximum: 1000
        minimum: 1
        title: Min Alpha Um
        type: integer
      ellipse_level:
        default: 0.95
        description: The share of a fitted normal distribution in the ellipse.
        exclusiveMaximum: 1
        exclusiveMinimum: 0
        title: Ellipse Level
        type: number
      dense_z:
        default: 5
        description: A cluster of m cells is dense when (m − E)/√E reaches this, where E cells would lie
          in its convex hull at the ROI's density.
        minimum: 0
        title: Dense Z
        type: number
      highest_density_min_cells:
        default: 50
        description: Fewest cells in a cluster that may give the highest density.
        minimum: 1
        title: Highest Density Min Cells
        type: integer
      min_region_mm2:
        default: 0.01
        description: A patient with less of a region has missing values for it, since one cell in a sliver
          would be an enormous density.
        exclusiveMinimum: 0
        title: Min Region Mm2
        type: number
      circular:
        $ref: '#/$defs/Circular'
        default:
          eccentricity_below: 0.8
          convexity_above: 0.8
          circularity_above: 0.5
        description: When a cluster is circular.
      elongated:
        $ref: '#/$defs/Elongated'
        default:
          eccentricity_above: 0.9
          convexity_below: 0.3
          circularity_below: 0.3
        description: When a cluster that is not circular is elongated or irregular.
    title: ClusterSettings
    type: object
  DabSettings:
    additionalProperties: false
    properties:
      radii_um:
        default:
        - 2.5
        - 3.5
        - 5
        description: Radii at which stained cells are sought.
        items:
          maximum: 10
          minimum: 1
          type: number
        maxItems: 8
        minItems: 1
        title: Radii Um
        type: array
      min_density:
        default: 0.8
        description: Least mean DAB optical density of a positive cell.
        exclusiveMinimum: 0
        maximum: 5
        title: Min Density
        type: number
      min_excess:
        default: 0.6
        description: Least by which that density exceeds the cell's surroundings.
        exclusiveMinimum: 0
        maximum: 5
        title: Min Excess
        type: number
      min_area_um2:
        default: 20
        description: Smallest positive cell.
        minimum: 0
        title: Min Area Um2
        type: number
    title: DabSettings
    type: object
  Elongated:
    additionalProperties: false
    properties:
      eccentricity_above:
        default: 0.9
        description: Eccentricity is over this.
        maximum: 1
        minimum: 0
        title: Eccentricity Above
        type: number
      convexity_below:
        default: 0.3
        description: Or convexity is under this.
        maximum: 1
        minimum: 0
        title: Convexity Below
        type: number
      circularity_below:
        default: 0.3
        description: Or circularity is under this.
        maximum: 1
        minimum: 0
        title: Circularity Below
        type: number
    title: Elongated
    type: object
  EvidenceSettings:
    additionalProperties: false
    properties:
      alpha:
        default: 0.05
        description: A finding needs q at or under this.
        exclusiveMinimum: 0
        maximum: 0.5
        title: Alpha
        type: number
      correction:
        default: benjamini_hochberg
        description: How q is found, within an outcome, model and role.
        enum:
        - benjamini_hochberg
        - bonferroni
        title: Correction
        type: string
      primary:
        default: []
        description: Tests named in advance, which are corrected as a family of their own.
        items:
          $ref: '#/$defs/PrimaryTest'
        title: Primary
        type: array
      biomarkers:
        additionalProperties:
          oneOf:
          - enum:
            - continuous
            - categorical
            type: string
          - $ref: '#/$defs/Levels'
        default: {}
        description: Clinical columns to test like features, such as a reader's grade. Written as covariates
          are.
        title: Biomarkers
        type: object
      missing_covariates:
        default: fill
        description: '`fill` takes the commonest level, or the mean and an indicator. `drop` leaves the
          patient out of models with covariates.'
        enum:
        - fill
        - drop
        title: Missing Covariates
        type: string
      density:
        default: spline
        description: How immune density enters adjusted models.
        enum:
        - spline
        - quartiles
        title: Density
        type: string
      lasso:
        default: true
        description: Also adjust for only the covariates that the lasso keeps, as a check.
        title: Lasso
        type: boolean
      lasso_folds:
        default: 5
        description: Folds that choose the lasso's penalty.
        maximum: 20
        minimum: 2
        title: Lasso Folds
        type: integer
      scan_percentiles:
        default:
        - 20
        - 25
        - 30
        - 35
        - 40
        - 45
        - 50
        - 55
        - 60
        - 65
        - 70
        - 75
        - 80
        description: Cut-offs of the Morisita-Horn scan. An empty list skips the scan.
        items:
          exclusiveMaximum: 100
          exclusiveMinimum: 0
          type: number
        title: Scan Percentiles
        type: array
      power:
        default: 0.8
        description: The power at which detectable effects are stated.
        exclusiveMaximum: 1
        minimum: 0.5
        title: Power
        type: number
    title: EvidenceSettings
    type: object
  ImagingSettings:
    additionalProperties: false
    properties:
      stain:
        anyOf:
        - enum:
          - he
          - dab
          - infrared
          type: string
        - type: 'null'
        default: null
        description: What the sheet's images are. Required if there are any.
        title: Stain
      microns_per_unit:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 10000.0
          type: number
        - type: 'null'
        default: null
        description: µm a pixel, in place of what the image states.
        title: Microns Per Unit
      model:
        anyOf:
        - format: path
          type: string
        - type: 'null'
        default: null
        description: The classifier that `tilscape train` writes and a run applies. Required for infrared;
          for H&E it replaces the lymphocyte rule.
        title: Model
      tissue:
        $ref: '#/$defs/TissueSettings'
        default:
          min_density: 0.07
          min_area_um2: 2500.0
          min_hole_um2: 2500.0
        description: Telling tissue from glass.
      nuclei:
        $ref: '#/$defs/NucleusSettings'
        default:
          radii_um:
          - 2.0
          - 3.0
          - 4.5
          min_contrast: 0.2
        description: Finding nuclei.
      lymphocyte:
        $ref: '#/$defs/LymphocyteRule'
        default:
          min_area_um2: 6.0
          max_area_um2: 24.0
          max_axis_ratio: 1.7
          max_median_red: 125.0
        description: The rule that labels H&E nuclei when there is no model.
      dab:
        $ref: '#/$defs/DabSettings'
        default:
          radii_um:
          - 2.5
          - 3.5
          - 5.0
          min_density: 0.8
          min_excess: 0.6
          min_area_um2: 20.0
        description: Finding DAB-positive cells.
      majority_pixels:
        default: 0
        description: 'Infrared: give each pixel the commonest class up to this many pixels away. Stray
          pixels shorten INFORM''s distances; but this also erases the smallest true objects.'
        maximum: 20
        minimum: 0
        title: Majority Pixels
        type: integer
      training:
        $ref: '#/$defs/TrainingSettings'
        default:
          sheet: null
          classes: {}
          classifier: linear
          trees: 50
          features:
          - nuclear_area_um2
          - eccentricity
          - axis_ratio
          - median_red
          - red_entropy_bits
          - min_grey
          - max_grey
          - mean_hematoxylin
          - mean_eosin
          - surround_hematoxylin
          - surround_eosin
          smoothing_um: 0.0
          folds: 5
          spectra:
            baseline_per_cm:
            - 950.0
            - 1140.0
            - 1185.0
            - 1360.0
            - 1485.0
            - 1780.0
            - 2780.0
            - 3010.0
            - 3650.0
            min_amide: 0.05
            mnf_components: 25
            smoothing_points: 9
          spectra_per_class: 20000
          anova_alpha: 0.05
          metrics: 50
          leaf_sizes:
          - 5
          - 50
          - 500
          split_metrics:
          - 3
          - 7
          - 14
        description: What `tilscape train` learns from, and how.
    title: ImagingSettings
    type: object
  InformSettings:
    additionalProperties: false
    properties:
      components:
        anyOf:
        - items:
            type: string
          minItems: 1
          type: array
        - type: 'null'
        default: null
        description: 'What to measure the tumor against: classes of a label map or an infrared model,
          or cell types. Default: the classes other than tumor or, if there are none, stroma and each
          immune type.'
        title: Components
      radius_um:
        default: 600
        description: Radius within which a component's share (N) is taken.
        maximum: 5000
        minimum: 10
        title: Radius Um
        type: number
      min_tumor_share:
        default: 0.05
        description: Leave out ROIs in which less of the tissue is tumor.
        maximum: 1
        minimum: 0
        title: Min Tumor Share
        type: number
      cell_pixel_um:
        default: 3.3
        description: Pixel size of the map that is made from cells.
        maximum: 100
        minimum: 0.5
        title: Cell Pixel Um
        type: number
    title: InformSettings
    type: object
  LabelMapSettings:
    additionalProperties: false
    properties:
      classes:
        additionalProperties:
          anyOf:
          - type: integer
          - items:
              type: integer
            type: array
        default: {}
        description: 'Each tissue class with its pixel values, as in `{tumor: [1], stroma: [2]}`. `tumor`
          is required. Values not listed here or in `background` are other tissue.'
        title: Classes
        type: object
      background:
        anyOf:
        - type: integer
        - items:
            type: integer
          type: array
        default:
        - 0
        description: Pixel values that are not tissue.
        title: Background
      microns_per_unit:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 1000
          type: number
        - type: 'null'
        default: null
        description: µm across one pixel of the files. Never guessed.
        title: Microns Per Unit
      pixel_um:
        default: 3.3
        description: Pixel size to which every label map is resampled.
        maximum: 100
        minimum: 0.25
        title: Pixel Um
        type: number
    title: LabelMapSettings
    type: object
  Levels:
    additionalProperties: false
    description: A categorical column whose values are grouped, or whose reference is chosen.
    properties:
      levels:
        additionalProperties:
          items:
            type: string
          minItems: 1
          type: array
        default: {}
        description: 'Each level''s name and the values in it. Default: each value is a level.'
        title: Levels
        type: object
      reference:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: 'The level that others are compared with. Default: the first.'
        title: Reference
    title: Levels
    type: object
  LymphocyteRule:
    additionalProperties: false
    properties:
      min_area_um2:
        default: 6
        description: Smallest lymphocyte nucleus.
        minimum: 0
        title: Min Area Um2
        type: number
      max_area_um2:
        default: 24
        description: Largest lymphocyte nucleus.
        exclusiveMinimum: 0
        title: Max Area Um2
        type: number
      max_axis_ratio:
        default: 1.7
        description: Greatest length over width.
        minimum: 1
        title: Max Axis Ratio
        type: number
      max_median_red:
        default: 125
        description: Palest median red, after stain normalisation.
        maximum: 255
        minimum: 0
        title: Max Median Red
        type: number
    title: LymphocyteRule
    type: object
  NucleusSettings:
    additionalProperties: false
    properties:
      radii_um:
        default:
        - 2
        - 3
        - 4.5
        description: Radii at which nuclei are sought.
        items:
          maximum: 10
          minimum: 1
          type: number
        maxItems: 8
        minItems: 1
        title: Radii Um
        type: array
      min_contrast:
        default: 0.2
        description: Least step in normalised stain across a nucleus's edge. Lower finds paler nuclei,
          and more that are not nuclei.
        exclusiveMinimum: 0
        maximum: 3
        title: Min Contrast
        type: number
    title: NucleusSettings
    type: object
  NumberedLayer:
    additionalProperties: false
    properties:
      layer:
        description: The layer's number in an Aperio or HALO file, from 1.
        minimum: 1
        title: Layer
        type: integer
    required:
    - layer
    title: NumberedLayer
    type: object
  Outcome:
    additionalProperties: false
    description: A survival outcome (`time`, or `start` and `end`), a composite of them, or a response.
    properties:
      time:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: Column of follow-up, in `clinical.time_unit`.
        title: Time
      start:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: 'In place of `time`: column of first dates.'
        title: Start
      end:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: Column of dates of the event or last contact.
        title: End
      event:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: Column that says how follow-up ended.
        title: Event
      event_values:
        default: []
        description: Values of `event` that are events. Other known values are censored.
        items:
          type: string
        title: Event Values
        type: array
      competing_values:
        default: []
        description: Values of `event` that rule the event out, such as death from another cause. Censored
          in Cox models, and allowed for in cumulative incidence.
        items:
          type: string
        title: Competing Values
        type: array
      first_of:
        default: []
        description: 'A composite: the first event of these survival outcomes.'
        items:
          type: string
        title: First Of
        type: array
      horizon:
        anyOf:
        - exclusiveMinimum: 0
          type: number
        - type: 'null'
        default: null
        description: Follow-up is cut here. A composite's default is the shortest of its parts'.
        title: Horizon
      predict_at:
        anyOf:
        - exclusiveMinimum: 0
          type: number
        - type: 'null'
        default: null
        description: The time by which risk classifiers predict the event.
        title: Predict At
      column:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: Column of responses to treatment.
        title: Column
      levels:
        default: []
        description: Every value of `column`, from worst to best, for the test of trend.
        items:
          type: string
        title: Levels
        type: array
      positive:
        default: []
        description: Values of `column` that are responses.
        items:
          type: string
        title: Positive
        type: array
      also_positive:
        additionalProperties:
          items:
            type: string
          minItems: 1
          type: array
        default: {}
        description: 'Further responders: those who match every one of these columns.'
        title: Also Positive
        type: object
    title: Outcome
    type: object
  PredictionSettings:
    additionalProperties: false
    properties:
      folds:
        default: 5
        description: Folds of patients in cross-validation.
        maximum: 20
        minimum: 2
        title: Folds
        type: integer
      repeats:
        default: 1
        description: Times that the folds are drawn afresh. Each repeat finds the subtypes again in every
          fold.
        maximum: 20
        minimum: 1
        title: Repeats
        type: integer
      components:
        default: 3
        description: Principal components that stand for a family of features in added value.
        maximum: 10
        minimum: 1
        title: Components
        type: integer
      selected_features:
        default: 5
        description: Most features that mRMR gives a risk classifier. Fewer are taken where the smaller
          class has under five patients for each.
        maximum: 30
        minimum: 1
        title: Selected Features
        type: integer
      shrinkage:
        default: 0.2
        description: How far a risk classifier's class covariances are drawn towards the identity. Near
          0 is plain QDA.
        maximum: 1
        minimum: 0.001
        title: Shrinkage
        type: number
    title: PredictionSettings
    type: object
  PrimaryTest:
    additionalProperties: false
    description: A test named before the results were seen.
    properties:
      outcome:
        description: The outcome's name.
        title: Outcome
        type: string
      feature:
        description: The feature's name in the `tests` table, such as `subtype`.
        title: Feature
        type: string
      method:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: 'Default: any method with that feature.'
        title: Method
      cell_type:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: 'Default: every cell type, a test each.'
        title: Cell Type
      model:
        anyOf:
        - enum:
          - alone
          - covariates
          - density
          - covariates+density
          - ranks
          type: string
        - type: 'null'
        default: null
        description: 'Default: the fully adjusted model. `ranks` is Wilcoxon''s test.'
        title: Model
      coding:
        anyOf:
        - enum:
          - continuous
          - quartiles
          - median
          - absence
          type: string
        - type: 'null'
        default: null
        description: 'Default: continuous, or the groups of a categorical feature.'
        title: Coding
    required:
    - outcome
    - feature
    title: PrimaryTest
    type: object
  RegionSettings:
    additionalProperties: false
    properties:
      microns_per_unit:
        anyOf:
        - exclusiveMinimum: 0
          maximum: 1000000.0
          type: number
        - type: 'null'
        default: null
        description: µm in one unit of the annotations, which is nearly always a pixel. Required unless
          the file states it, as Aperio's do. Never guessed.
        title: Microns Per Unit
      tissue:
        default: []
        description: 'Labels, or `{layer: N}`, of the tissue''s outlines. If none of `tissue`, `tumor`,
          `normal` and `exclude` is set, each takes the outlines of its own name.'
        items:
          anyOf:
          - type: string
          - $ref: '#/$defs/NumberedLayer'
        title: Tissue
        type: array
      tumor:
        default: []
        description: Labels or layers of tumor.
        items:
          anyOf:
          - type: string
          - $ref: '#/$defs/NumberedLayer'
        title: Tumor
        type: array
      normal:
        default: []
        description: Labels or layers of normal tissue.
        items:
          anyOf:
          - type: string
          - $ref: '#/$defs/NumberedLayer'
        title: Normal
        type: array
      exclude:
        default: []
        description: Labels or layers of areas to leave out.
        items:
          anyOf:
          - type: string
          - $ref: '#/$defs/NumberedLayer'
        title: Exclude
        type: array
      unused:
        default: []
        description: Labels that resemble a configured one but are not a misspelling of it.
        items:
          type: string
        title: Unused
        type: array
      closing_um:
        default: 40.0
        description: 'Radius of the closing that finds tissue and tumor from cells: a gap that holds a
          disc of this radius is left out.'
        maximum: 2000
        minimum: 5
        title: Closing Um
        type: number
      front_um:
        default: 250.0
        description: How far the invasive front reaches on each side of the tumor's edge.
        maximum: 5000
        minimum: 10
        title: Front Um
        type: number
    title: RegionSettings
    type: object
  RoiSettings:
    additionalProperties: false
    properties:
      min_cells:
        default: 0
        description: Leave out ROIs with fewer cells.
        minimum: 0
        title: Min Cells
        type: integer
      min_tumor_cells:
        default: 0
        description: Leave out ROIs with fewer tumor cells.
        minimum: 0
        title: Min Tumor Cells
        type: integer
      min_spacing_um:
        default: 2
        description: A median distance between neighbours below this is a wrong scale.
        minimum: 0
        title: Min Spacing Um
        type: number
      max_spacing_um:
        default: 30
        description: So is one above this, unless the files hold only immune cells.
        exclusiveMinimum: 0
        title: Max Spacing Um
        type: number
    title: RoiSettings
    type: object
  SpatilSettings:
    additionalProperties: false
    properties:
      immune_distance_um:
        default: 15.7
        description: Immune cells closer than this join one cluster.
        exclusiveMinimum: 0
        maximum: 200
        title: Immune Distance Um
        type: number
      other_distance_um:
        default: 15.7
        description: The same for all other cells. Lower it where they merge into one cluster.
        exclusiveMinimum: 0
        maximum: 200
        title: Other Distance Um
        type: number
      min_cluster_cells:
        default: 3
        description: Fewest cells in a cluster.
        maximum: 1000
        minimum: 3
        title: Min Cluster Cells
        type: integer
      grouping_radius_um:
        default: 100
        description: DenTIL sums inverse distances to immune cells this near.
        exclusiveMinimum: 0
        maximum: 500
        title: Grouping Radius Um
        type: number
      grid_squares:
        default: 5
        description: DenTIL counts immune cells in a grid of this many a side.
        maximum: 100
        minimum: 2
        title: Grid Squares
        type: integer
    title: SpatilSettings
    type: object
  SpectrumSettings:
    additionalProperties: false
    properties:
      mnf_components:
        default: 25
        description: Minimum noise fraction components kept; 0 skips the step.
        maximum: 500
        minimum: 0
        title: Mnf Components
        type: integer
      smoothing_points:
        default: 9
        description: Savitzky-Golay window; odd.
        maximum: 99
        minimum: 3
        title: Smoothing Points
        type: integer
      baseline_per_cm:
        default:
        - 950
        - 1140
        - 1185
        - 1360
        - 1485
        - 1780
        - 2780
        - 3010
        - 3650
        description: Wavenumbers that the baseline passes through, besides the spectrum's ends.
        items:
          maximum: 8000
          minimum: 400
          type: number
        title: Baseline Per Cm
        type: array
      min_amide:
        default: 0.05
        description: Amide I absorbance below which a pixel is not tissue.
        exclusiveMinimum: 0
        maximum: 3
        title: Min Amide
        type: number
    title: SpectrumSettings
    type: object
  Threshold:
    additionalProperties: false
    properties:
      min:
        anyOf:
        - type: number
        - type: 'null'
        default: null
        description: Smallest value that matches.
        title: Min
      max:
        anyOf:
        - type: number
        - type: 'null'
        default: null
        description: Largest value that matches.
        title: Max
    title: Threshold
    type: object
  TipcSettings:
    additionalProperties: false
    properties:
      hex_um:
        anyOf:
        - const: auto
          type: string
        - maximum: 5000
          minimum: 1
          type: number
        default: auto
        description: The hexagon side, in µm, whose subtypes feed the models. `auto` takes the size with
          the most even categories and the least change between shifted grids.
        title: Hex Um
      hex_sizes_um:
        default:
        - 30
        - 35
        - 40
        - 45
        - 50
        description: Hexagon sides to count and cluster at, in µm. A number in `hex_um` is added.
        items:
          maximum: 5000
          minimum: 1
          type: number
        maxItems: 30
        minItems: 1
        title: Hex Sizes Um
        type: array
      partners:
        default:
        - stroma
        description: 'The third cell type, beside immune and tumor cells: `stroma`, or another name under
          `cell_types`. Each is analysed in turn.'
        items:
          type: string
        minItems: 1
        title: Partners
        type: array
      k:
        anyOf:
        - enum:
          - stable
          - paper
          type: string
        - maximum: 30
          minimum: 2
          type: integer
        default: stable
        description: 'The number of subtypes that feeds the models: `stable` (highest mean silhouette),
          `paper` (delta area and mutual information) or a number.'
        title: K
      max_k:
        default: 10
        description: The most subtypes tried; fewer in a small cohort.
        maximum: 30
        minimum: 2
        title: Max K
        type: integer
      resamples:
        default: 50
        description: Resamples in consensus clustering.
        maximum: 1000
        minimum: 10
        title: Resamples
        type: integer
      resample_share:
        default: 0.8
        description: Share of patients in each.
        exclusiveMaximum: 1
        minimum: 0.5
        title: Resample Share
        type: number
      linkage:
        default: average
        description: Linkage that turns consensus into subtypes. The authors' package runs `average`;
          their paper says `complete`.
        enum:
        - average
        - complete
        title: Linkage
        type: string
      min_subtype_patients:
        default: 5
        description: A smaller subtype is an outlier.
        minimum: 1
        title: Min Subtype Patients
        type: integer
      min_subtype_share:
        default: 0.03
        description: A subtype with a smaller share is an outlier too.
        maximum: 0.5
        minimum: 0
        title: Min Subtype Share
        type: number
      reference:
        anyOf:
        - type: string
        - type: 'null'
        default: null
        description: 'Name of the subtype that the others are compared with. Default: the one with the
          lowest mean immune density.'
        title: Reference
      neighbours:
        default: 10
        description: Training patients who vote on a new patient's subtype.
        maximum: 100
        minimum: 1
        title: Neighbours
        type: integer
      max_clustered:
        default: 2000
        description: In a larger cohort, a seeded sample of this many patients is clustered and the rest
          are assigned by vote. Time and memory grow with its square.
        maximum: 15000
        minimum: 100
        title: Max Clustered
        type: integer
    title: TipcSettings
    type: object
  TissueSettings:
    additionalProperties: false
    properties:
      min_density:
        default: 0.07
        description: Optical density over that of glass at which tissue begins.
        exclusiveMinimum: 0
        maximum: 1
        title: Min Density
        type: number
      min_area_um2:
        default: 2500
        description: Smaller specks of tissue are dropped.
        minimum: 0
        title: Min Area Um2
        type: number
      min_hole_um2:
        default: 2500
        description: Smaller holes count as tissue.
        minimum: 0
        title: Min Hole Um2
        type: number
    title: TissueSettings
    type: object
  TrainingSettings:
    additionalProperties: false
    properties:
      sheet:
        anyOf:
        - format: path
          type: string
        - type: 'null'
        default: null
        description: 'A table with a row a labelled image: `image`, `labels`, `patient`, and optionally
          `array`, `role` and `microns_per_unit`.'
        title: Sheet
      classes:
        additionalProperties:
          minimum: 0
          type: integer
        default: {}
        description: Each class's value in the label masks. Other values are unlabelled.
        title: Classes
        type: object
      classifier:
        default: linear
        description: 'Nuclei: logistic regression, or a random forest.'
        enum:
        - linear
        - forest
        title: Classifier
        type: string
      trees:
        default: 50
        description: Trees in a random forest.
        maximum: 1000
        minimum: 1
        title: Trees
        type: integer
      features:
        default:
        - nuclear_area_um2
        - eccentricity
        - axis_ratio
        - median_red
        - red_entropy_bits
        - min_grey
        - max_grey
        - mean_hematoxylin
        - mean_eosin
        - surround_hematoxylin
        - surround_eosin
        description: 'Nuclei: the features to learn from. The first seven are SpaTIL''s.'
        items:
          enum:
          - nuclear_area_um2
          - eccentricity
          - axis_ratio
          - median_red
          - red_entropy_bits
          - min_grey
          - max_grey
          - mean_hematoxylin
          - mean_eosin
          - surround_hematoxylin
          - surround_eosin
          type: string
        minItems: 1
        title: Features
        type: array
      smoothing_um:
        default: 0
        description: 'Nuclei: add each feature''s Gaussian mean over neighbours, with this full width
          at half maximum; 0 adds none.'
        maximum: 100
        minimum: 0
        title: Smoothing Um
        type: number
      folds:
        default: 5
        description: 'Nuclei: folds of patients to validate on.'
        maximum: 100
        minimum: 2
        title: Folds
        type: integer
      spectra:
        $ref: '#/$defs/SpectrumSettings'
        default:
          mnf_components: 25
          smoothing_points: 9
          baseline_per_cm:
          - 950.0
          - 1140.0
          - 1185.0
          - 1360.0
          - 1485.0
          - 1780.0
          - 2780.0
          - 3010.0
          - 3650.0
          min_amide: 0.05
        description: 'Infrared: preprocessing, which the model then carries.'
      spectra_per_class:
        default: 20000
        description: 'Infrared: most labelled pixels drawn of a class.'
        maximum: 200000
        minimum: 10
        title: Spectra Per Class
        type: integer
      anova_alpha:
        default: 0.05
        description: 'Infrared: drop metrics that vary by array, patient or core at this level.'
        exclusiveMaximum: 1
        minimum: 0
        title: Anova Alpha
        type: number
      metrics:
        default: 50
        description: 'Infrared: metrics that mRMR keeps.'
        maximum: 500
        minimum: 1
        title: Metrics
        type: integer
      leaf_sizes:
        default:
        - 5
        - 50
        - 500
        description: 'Infrared: leaf sizes to try.'
        items:
          maximum: 100000
          minimum: 1
          type: integer
        minItems: 1
        title: Leaf Sizes
        type: array
      split_metrics:
        default:
        - 3
        - 7
        - 14
        description: 'Infrared: numbers of metrics a split to try.'
        items:
          maximum: 100000
          minimum: 1
          type: integer
        minItems: 1
        title: Split Metrics
        type: array
    title: TrainingSettings
    type: object
  WindowSettings:
    additionalProperties: false
    properties:
      size_um:
        default: 500
        description: Side of a square window.
        maximum: 5000
        minimum: 50
        title: Size Um
        type: number
      step_um:
        default: 250
        description: Windows start at every multiple of this, in x and y.
        maximum: 5000
        minimum: 10
        title: Step Um
        type: number
      min_tissue_share:
        default: 0.5
        description: Keep windows with at least this share of tissue.
        maximum: 1
        minimum: 0.01
        title: Min Tissue Share
        type: number
      min_cells:
        default: 10
        description: Test windows with at least this many immune cells.
        maximum: 100000
        minimum: 3
        title: Min Cells
        type: integer
      alpha:
        default: 0.05
        description: A window is clustered at this one-sided p or below.
        exclusiveMinimum: 0
        maximum: 0.5
        title: Alpha
        type: number
      test:
        default: auto
        description: 'What decides that a window is clustered. `auto`: random relabelling where the ROI
          has non-immune cells, else the Z test. `z`: always the Clark-Evans Z test, as in the paper;
          it takes the tissue''s own texture for clustering.'
        enum:
        - auto
        - z
        title: Test
        type: string
      relabellings:
        default: 199
        description: Most random relabellings of a window's cells.
        maximum: 99999
        minimum: 19
        title: Relabellings
        type: integer
      max_radius_um:
        anyOf:
        - maximum: 2500
          minimum: 5
          type: number
        - type: 'null'
        default: null
        description: 'Largest radius of Ripley''s K, at most half of `size_um`. Default: a quarter.'
        title: Max Radius Um
      keep_all_fits:
        default: false
        description: Summarise unidentifiable Thomas fits with the rest, as the paper does.
        title: Keep All Fits
        type: boolean
      envelopes:
        default: false
        description: Simulate envelopes and test the fit in every window, not only in those that the report
          shows. Several hundred times the work.
        title: Envelopes
        type: boolean
      simulations:
        default: 19
        description: Simulations at each of the Dao-Genton test's two stages.
        maximum: 199
        minimum: 19
        title: Simulations
        type: integer
    title: WindowSettings
    type: object
additionalProperties: false
properties:
  title:
    anyOf:
    - type: string
    - type: 'null'
    default: null
    description: 'The cohort''s name in the report. Default: the config''s folder.'
    title: Title
  slides:
    default: slides.tsv
    description: The sheet, with a row a slide.
    format: path
    title: Slides
    type: string
  results_dir:
    default: results
    description: The folder for all results.
    format: path
    title: Results Dir
    type: string
  cells:
    $ref: '#/$defs/CellSettings'
    default:
      x: []
      y: []
      type: null
      roi: null
      patient: null
      microns_per_unit: null
      ignore: []
      may_be_absent: []
      nuclear_area: null
      id: []
      labels_id: []
      decimal: null
    description: How to read cell tables.
  cell_types:
    additionalProperties:
      anyOf:
      - enum:
        - rest
        - all
        type: string
      - items:
          type: string
        minItems: 1
        type: array
      - additionalProperties:
          anyOf:
          - items:
              type: string
            minItems: 1
            type: array
          - $ref: '#/$defs/Threshold'
        minProperties: 1
        type: object
    default: {}
    description: 'Each cell type: a list of labels, a mapping of columns that must all match, `all`, or
      (for `stroma`) `rest`. `tumor` and `stroma` are reserved and optional.'
    title: Cell Types
    type: object
  immune:
    default: []
    description: The cell types to analyse, each in turn.
    items:
      type: string
    title: Immune
    type: array
  analyses:
    anyOf:
    - items:
        type: string
      minItems: 1
      type: array
    - type: 'null'
    default: null
    description: 'Methods to run. Default: all that the inputs allow.'
    title: Analyses
  rois:
    $ref: '#/$defs/RoiSettings'
    default:
      min_cells: 0
      min_tumor_cells: 0
      min_spacing_um: 2.0
      max_spacing_um: 30.0
    description: Which ROIs to leave out.
  regions:
    $ref: '#/$defs/RegionSettings'
    default:
      microns_per_unit: null
      tissue: []
      tumor: []
      normal: []
      exclude: []
      unused: []
      closing_um: 40.0
      front_um: 250.0
    description: How to read annotations.
  label_map:
    $ref: '#/$defs/LabelMapSettings'
    default:
      classes: {}
      background:
      - 0
      microns_per_unit: null
      pixel_um: 3.3
    description: How to read label maps.
  imaging:
    $ref: '#/$defs/ImagingSettings'
    default:
      stain: null
      microns_per_unit: null
      model: null
      tissue:
        min_area_um2: 2500.0
        min_density: 0.07
        min_hole_um2: 2500.0
      nuclei:
        min_contrast: 0.2
        radii_um:
        - 2.0
        - 3.0
        - 4.5
      lymphocyte:
        max_area_um2: 24.0
        max_axis_ratio: 1.7
        max_median_red: 125.0
        min_area_um2: 6.0
      dab:
        min_area_um2: 20.0
        min_density: 0.8
        min_excess: 0.6
        radii_um:
        - 2.5
        - 3.5
        - 5.0
      majority_pixels: 0
      training:
        anova_alpha: 0.05
        classes: {}
        classifier: linear
        features:
        - nuclear_area_um2
        - eccentricity
        - axis_ratio
        - median_red
        - red_entropy_bits
        - min_grey
        - max_grey
        - mean_hematoxylin
        - mean_eosin
        - surround_hematoxylin
        - surround_eosin
        folds: 5
        leaf_sizes:
        - 5
        - 50
        - 500
        metrics: 50
        sheet: null
        smoothing_um: 0.0
        spectra:
          baseline_per_cm:
          - 950.0
          - 1140.0
          - 1185.0
          - 1360.0
          - 1485.0
          - 1780.0
          - 2780.0
          - 3010.0
          - 3650.0
          min_amide: 0.05
          mnf_components: 25
          smoothing_points: 9
        spectra_per_class: 20000
        split_metrics:
        - 3
        - 7
        - 14
        trees: 50
    description: How to segment images.
  clinical:
    anyOf:
    - $ref: '#/$defs/ClinicalSettings'
    - type: 'null'
    default: null
    description: The clinical table.
  outcomes:
    additionalProperties:
      $ref: '#/$defs/Outcome'
    default: {}
    description: Survival and response outcomes.
    title: Outcomes
    type: object
  covariates:
    additionalProperties:
      oneOf:
      - enum:
        - continuous
        - categorical
        type: string
      - $ref: '#/$defs/Levels'
    default: {}
    description: Clinical columns to adjust for.
    title: Covariates
    type: object
  evidence:
    $ref: '#/$defs/EvidenceSettings'
    default:
      alpha: 0.05
      correction: benjamini_hochberg
      primary: []
      biomarkers: {}
      missing_covariates: fill
      density: spline
      lasso: true
      lasso_folds: 5
      scan_percentiles:
      - 20.0
      - 25.0
      - 30.0
      - 35.0
      - 40.0
      - 45.0
      - 50.0
      - 55.0
      - 60.0
      - 65.0
      - 70.0
      - 75.0
      - 80.0
      power: 0.8
    description: Tests of outcomes.
  prediction:
    $ref: '#/$defs/PredictionSettings'
    default:
      folds: 5
      repeats: 1
      components: 3
      selected_features: 5
      shrinkage: 0.2
    description: Risk models and their validation.
  associations:
    $ref: '#/$defs/AssociationSettings'
    default:
      ordered: {}
      unordered: []
      stages: null
      readers: []
      grades: []
      core_patients: 1000
    description: Comparisons with clinical variables and readers.
  tipc:
    $ref: '#/$defs/TipcSettings'
    default:
      hex_um: auto
      hex_sizes_um:
      - 30.0
      - 35.0
      - 40.0
      - 45.0
      - 50.0
      partners:
      - stroma
      k: stable
      max_k: 10
      resamples: 50
      resample_share: 0.8
      linkage: average
      min_subtype_patients: 5
      min_subtype_share: 0.03
      reference: null
      neighbours: 10
      max_clustered: 2000
    description: TIPC hexagons and subtypes.
  windows:
    $ref: '#/$defs/WindowSettings'
    default:
      size_um: 500.0
      step_um: 250.0
      min_tissue_share: 0.5
      min_cells: 10
      alpha: 0.05
      test: auto
      relabellings: 199
      max_radius_um: null
      keep_all_fits: false
      envelopes: false
      simulations: 19
    description: Moving windows.
  clusters:
    $ref: '#/$defs/ClusterSettings'
    default:
      min_cluster_size: 30
      min_samples: 4
      min_alpha_um: 10
      ellipse_level: 0.95
      dense_z: 5.0
      highest_density_min_cells: 50
      min_region_mm2: 0.01
      circular:
        circularity_above: 0.5
        convexity_above: 0.8
        eccentricity_below: 0.8
      elongated:
        circularity_below: 0.3
        convexity_below: 0.3
        eccentricity_above: 0.9
    description: Cluster shapes.
  spatil:
    $ref: '#/$defs/SpatilSettings'
    default:
      immune_distance_um: 15.7
      other_distance_um: 15.7
      min_cluster_cells: 3
      grouping_radius_um: 100.0
      grid_squares: 5
    description: SpaTIL and DenTIL.
  inform:
    $ref: '#/$defs/InformSettings'
    default:
      components: null
      radius_um: 600.0
      min_tumor_share: 0.05
      cell_pixel_um: 3.3
    description: INFORM.
  baselines:
    $ref: '#/$defs/BaselineSettings'
    default:
      radius_um: 20.0
      square_um: 50.0
      scan_squares_um:
      - 4.5
      - 5.0
      - 5.5
      - 6.0
      min_cells: 5
    description: Baseline measures.
  model:
    anyOf:
    - format: path
      type: string
    - type: 'null'
    default: null
    description: A frozen `model.json` to apply. Nothing is then fitted.
    title: Model
  seed:
    default: 0
    description: Seed of every random step.
    minimum: 0
    title: Seed
    type: integer
title: Config
type: object
