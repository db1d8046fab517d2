website:
  sidebar:
    contents:
      - index.ipynb
      - section: Six notebooks
        contents:
          - intervals/potential.ipynb
          - intervals/markov.ipynb
          - intervals/confidence.ipynb
          - intervals/pdhg.ipynb
          - ranking/weights.ipynb
          - experiments/overview.ipynb
      - section: Tutorials
        contents:
          - guides/table.ipynb
          - guides/groups.ipynb
          - guides/tags.ipynb
          - guides/large_tables.ipynb
      - section: Reference
        contents:
          - reference/api.ipynb
          - reference/commands.ipynb
          - reference/papers.ipynb
          - reference/limits.ipynb
          - reference/contributing.ipynb
      - section: Hypergraphs and tables
        contents:
          - core/hypergraph.ipynb
          - core/labels.ipynb
          - core/tables.ipynb
          - core/cells.ipynb
          - core/binning.ipynb
          - core/sampling.ipynb
      - section: More of the first paper
        contents:
          - intervals/prediction.ipynb
          - intervals/tuning.ipynb
          - intervals/routes.ipynb
          - intervals/subgradient.ipynb
          - intervals/proximal.ipynb
          - intervals/iteration.ipynb
          - intervals/hein.ipynb
          - ranking/cliques.ipynb
      - section: The exact solver
        contents:
          - intervals/certificate.ipynb
          - intervals/reduction.ipynb
          - intervals/network.ipynb
          - intervals/kirchhoff.ipynb
          - intervals/routing.ipynb
          - intervals/blocks.ipynb
          - intervals/splitting.ipynb
          - intervals/newton.ipynb
          - intervals/exact.ipynb
          - intervals/solve.ipynb
      - section: Ranking and the slides
        contents:
          - ranking/laplacian.ipynb
          - ranking/rank.ipynb
          - ranking/simplex.ipynb
          - ranking/relations.ipynb
          - ranking/places.ipynb
          - ranking/nearest.ipynb
          - ranking/unified.ipynb
          - ranking/tagging.ipynb
      - section: Recommending tags
        contents:
          - learning/recommend.ipynb
          - ranking/products.ipynb
          - ranking/walks.ipynb
          - ranking/profiles.ipynb
          - ranking/similar.ipynb
          - ranking/evidence.ipynb
          - ranking/rehearsal.ipynb
          - ranking/blend.ipynb
          - ranking/learned.ipynb
      - section: Classifying
        contents:
          - learning/classify.ipynb
          - learning/explain.ipynb
          - learning/advice.ipynb
          - learning/leaks.ipynb
          - learning/estimator.ipynb
      - section: Inside the classifier
        contents:
          - learning/geometry.ipynb
          - learning/features.ipynb
          - learning/task.ipynb
          - learning/ridge.ipynb
          - learning/descent.ipynb
          - learning/similarity.ipynb
          - learning/linear.ipynb
          - learning/votes.ipynb
          - learning/neighbours.ipynb
          - learning/forest.ipynb
          - learning/spreading.ipynb
          - learning/rule.ipynb
          - learning/mixture.ipynb
          - learning/panel.ipynb
          - learning/reliability.ipynb
          - learning/model.ipynb
          - learning/rows.ipynb
      - section: Streaming
        contents:
          - learning/streaming.ipynb
          - learning/passes.ipynb
          - learning/meetings.ipynb
          - learning/digest.ipynb
      - section: The papers' experiments
        contents:
          - experiments/error_rates.ipynb
          - experiments/running_times.ipynb
          - experiments/direction.ipynb
          - experiments/tagging_slides.ipynb
      - section: Benchmarks
        contents:
          - experiments/accuracy.ipynb
          - experiments/accuracy_hypergraphs.ipynb
          - experiments/ablation.ipynb
          - experiments/advice.ipynb
          - experiments/tagging.ipynb
          - experiments/interfaces.ipynb
          - experiments/speed.ipynb
          - experiments/scaling.ipynb
          - experiments/classifier_speed.ipynb
          - experiments/tagging_speed.ipynb
          - experiments/large_tables.ipynb
          - experiments/sampling_cost.ipynb
          - experiments/files.ipynb
      - section: Data and protocols
        contents:
          - experiments/protocol.ipynb
          - experiments/tasks.ipynb
          - experiments/solver_baselines.ipynb
          - experiments/shapes.ipynb
          - experiments/label_protocol.ipynb
          - experiments/label_baselines.ipynb
          - experiments/tag_protocol.ipynb
          - experiments/tag_baselines.ipynb
          - io/datasets.ipynb
          - io/downloads.ipynb
          - io/dblp.ipynb
      - section: Table files
        contents:
          - io/files.ipynb
          - io/columns.ipynb
          - io/layout.ipynb
          - io/values.ipynb
          - io/classes.ipynb
          - io/margins.ipynb
          - io/delimited.ipynb
          - io/workbooks.ipynb
          - io/grids.ipynb
          - io/formulas.ipynb
          - io/reader.ipynb
          - io/writer.ipynb
      - section: Hypergraph files
        contents:
          - io/records.ipynb
          - io/hif.ipynb
          - io/plain.ipynb
          - io/edgelist.ipynb
          - io/hmetis.ipynb
          - io/memberships.ipynb
          - io/formats.ipynb
          - io/interop.ipynb
      - section: Commands
        contents:
          - app/cli.ipynb
          - app/answers.ipynb
          - app/summary.ipynb
          - app/nodelabels.ipynb
          - app/label.ipynb
          - app/large.ipynb
          - app/tagcells.ipynb
          - app/tagfiles.ipynb
          - app/tag.ipynb
          - app/demo.ipynb
      - section: Plots and pages
        contents:
          - app/plots.ipynb
          - app/drawing.ipynb
          - app/curves.ipynb
          - app/canvas.ipynb
          - app/report.ipynb
          - core/display.ipynb
          - app/site.ipynb
      - section: Groundwork
        contents:
          - core/arrays.ipynb
          - core/numerics.ipynb
          - core/folds.ipynb
          - core/errors.ipynb
          - core/kernels.ipynb
          - core/threads.ipynb
          - core/progress.ipynb
