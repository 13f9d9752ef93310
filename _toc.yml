# The build moves book/index.md to the top level, so that it becomes the site's index.html.
format: jb-book
root: index
parts:
  - caption: "Start here"
    numbered: 1
    chapters:
      - file: notebooks/tour
  - caption: "Foundations"
    numbered: 1
    chapters:
      - file: notebooks/duality
      - file: notebooks/s3vm
      - file: notebooks/map
  - caption: "A few labels: classes"
    numbered: 1
    chapters:
      - file: notebooks/propagation
      - file: notebooks/unlabeled_help
  - caption: "A few labels: iMLCU"
    numbered: 1
    chapters:
      - file: notebooks/multilabel_metrics
      - file: notebooks/rank_svm
      - file: notebooks/symmetric_hinge
      - file: notebooks/cccp
      - file: notebooks/imlcu
      - file: notebooks/fast_solver
      - file: notebooks/baselines
      - file: notebooks/reproduction
      - file: notebooks/unlabeled_rows
  - caption: "A few labels: features"
    numbered: 1
    chapters:
      - file: notebooks/beyond
      - file: notebooks/text_tags
      - file: notebooks/pretraining
  - caption: "Pairs: clusters, by SCAPC"
    numbered: 1
    chapters:
      - file: notebooks/fuzzy_c_means
      - file: notebooks/competitive_agglomeration
      - file: notebooks/afcc
      - file: notebooks/scapc
      - file: notebooks/mixtures
      - file: notebooks/clustering_results
      - file: notebooks/segmentation
  - caption: "Imperfect labels"
    numbered: 1
    chapters:
      - file: notebooks/gaps
      - file: notebooks/mistakes
  - caption: "Choosing and counting"
    numbered: 1
    chapters:
      - file: notebooks/which_row
      - file: notebooks/counting
  - caption: "In practice"
    numbered: 1
    chapters:
      - file: notebooks/own_data
      - file: notebooks/choosing
  - caption: "Appendix"
    numbered: 1
    chapters:
      - file: notebooks/admm_newton
      - file: notebooks/cost
  - caption: "Coursework"
    chapters:
      - file: book/manual/teaching
      - file: book/manual/syllabus
      - file: book/assignments/a8_few_labels_page
      - file: book/assignments/a1_metrics_page
      - file: book/assignments/a2_rank_svm_page
      - file: book/assignments/a3_cccp_page
      - file: book/assignments/a6_study_page
      - file: book/assignments/a4_fuzzy_page
      - file: book/assignments/a5_pairs_page
      - file: book/assignments/a9_imperfect_page
      - file: book/assignments/a7_text_page
      - file: book/assignments/project
      - file: book/exams/exam1
      - file: book/exams/exam2
  - caption: "Manual"
    chapters:
      - file: book/manual/book
      - file: book/manual/files
        sections:
          - file: book/manual/tagging
          - file: book/manual/shares
          - file: book/manual/labeling
          - file: book/manual/clusters
          - file: book/manual/encoders
          - file: book/manual/models
          - file: book/manual/formats
      - file: book/manual/data
      - file: book/manual/reproduce
      - file: book/manual/contributing
      - file: book/api
  - caption: "Reference"
    chapters:
      - file: book/notation
      - file: book/glossary
      - file: book/references
