website:
  sidebar:
    contents:
      - index.ipynb
      - guides/five_minutes.ipynb
      - reference/glossary.ipynb
      - section: Guides
        contents:
          - guides/table.ipynb
          - guides/text.ipynb
          - guides/groups.ipynb
          - guides/tags.ipynb
          - guides/saving.ipynb
          - guides/large_tables.ipynb
      - section: The ideas in six pages
        contents:
          - intervals/potential.ipynb
          - intervals/markov.ipynb
          - intervals/confidence.ipynb
          - intervals/pdhg.ipynb
          - ranking/weights.ipynb
          - experiments/overview.ipynb
      - section: Reference
        contents:
          - reference/api.ipynb
          - reference/commands.ipynb
          - reference/papers.ipynb
          - reference/limits.ipynb
          - reference/contributing.ipynb
      - section: Experiments
        contents:
          - section: From the papers
            contents:
              - experiments/error_rates.ipynb
              - experiments/running_times.ipynb
              - experiments/direction.ipynb
              - experiments/tagging_slides.ipynb
          - section: Benchmarks
            contents:
              - experiments/speed.ipynb
              - experiments/shapes.ipynb
              - experiments/accuracy.ipynb
              - experiments/accuracy_hypergraphs.ipynb
              - experiments/interfaces.ipynb
              - experiments/classifier_speed.ipynb
              - experiments/text.ipynb
              - experiments/labelling.ipynb
              - experiments/tagging.ipynb
              - experiments/tagging_speed.ipynb
              - experiments/files.ipynb
              - experiments/related.ipynb
          - section: Data and protocols
            contents:
              - io/datasets.ipynb
              - experiments/protocol.ipynb
              - experiments/label_protocol.ipynb
              - experiments/tag_protocol.ipynb
              - experiments/tasks.ipynb
              - experiments/solver_baselines.ipynb
              - experiments/tickets.ipynb
              - experiments/sketches.ipynb
      - section: The source
        contents:
          - section: Foundations
            contents:
              - core/hypergraph.ipynb
              - core/labels.ipynb
              - core/neighbours.ipynb
              - core/numerics.ipynb
              - core/runtime.ipynb
              - core/errors.ipynb
          - section: Tables
            contents:
              - tables/cells.ipynb
              - tables/values.ipynb
              - tables/notation.ipynb
              - tables/words.ipynb
              - tables/summary.ipynb
              - tables/columns.ipynb
              - tables/binning.ipynb
              - tables/text.ipynb
              - tables/embedding.ipynb
              - tables/encoding.ipynb
              - tables/points.ipynb
              - tables/target.ipynb
              - tables/leaks.ipynb
              - tables/related.ipynb
          - section: Files
            contents:
              - io/files.ipynb
              - io/layout.ipynb
              - io/sources.ipynb
              - io/read.ipynb
              - io/write.ipynb
              - io/formats.ipynb
              - io/hif.ipynb
              - io/interop.ipynb
              - io/archive.ipynb
          - section: Intervals and ranking
            contents:
              - intervals/solve.ipynb
              - intervals/subgradient.ipynb
              - intervals/hein.ipynb
              - ranking/laplacian.ipynb
          - section: The exact solver
            contents:
              - solver/exact.ipynb
              - solver/certificate.ipynb
              - solver/network.ipynb
              - solver/estimate.ipynb
              - solver/laplacian.ipynb
              - solver/maxflow.ipynb
              - solver/blocks.ipynb
              - solver/paths.ipynb
              - solver/proximal.ipynb
          - section: Classifying
            contents:
              - learning/classify.ipynb
              - learning/task.ipynb
              - learning/placing.ipynb
              - learning/learners.ipynb
              - learning/neighbourhoods.ipynb
              - learning/hypergraph_learners.ipynb
              - learning/column_learners.ipynb
              - learning/gaussian_process.ipynb
              - learning/gaussian_mixture.ipynb
              - learning/text.ipynb
              - learning/ensemble.ipynb
              - learning/intervals.ipynb
              - learning/novelty.ipynb
              - learning/model.ipynb
              - learning/explain.ipynb
              - learning/quality.ipynb
              - learning/first.ipynb
              - learning/active.ipynb
              - learning/audit.ipynb
              - learning/estimator.ipynb
              - learning/saving.ipynb
              - learning/streaming.ipynb
              - learning/sampling.ipynb
          - section: Recommending tags
            contents:
              - tagging/recommend.ipynb
              - tagging/relations.ipynb
              - tagging/slides.ipynb
              - tagging/features.ipynb
              - tagging/walks.ipynb
              - tagging/reranker.ipynb
              - tagging/products.ipynb
          - section: Commands and plots
            contents:
              - app/cli.ipynb
              - app/label.ipynb
              - app/label_nodes.ipynb
              - app/answers.ipynb
              - app/next.ipynb
              - app/sheet.ipynb
              - app/audit.ipynb
              - app/predict.ipynb
              - app/tag.ipynb
              - app/tag_tables.ipynb
              - app/demo.ipynb
              - app/drawing.ipynb
              - app/plots.ipynb
              - app/report.ipynb
              - app/labeller.ipynb
              - app/site.ipynb
