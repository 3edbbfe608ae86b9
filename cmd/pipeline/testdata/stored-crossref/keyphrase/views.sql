-- Views of this folder for DuckDB 1.1 or later: duckdb -init views.sql
-- If the folder has moved, first say where it is: SET VARIABLE pipeline_output = 'PATH';
-- Each run writes this file again, so keep your own views in another.

CREATE OR REPLACE MACRO pipeline_files(pattern) AS
    coalesce(getvariable('pipeline_output'), '/tmp/stored/keyphrase') || '/' || pattern;

-- A row for each paper.
CREATE OR REPLACE VIEW papers AS
    SELECT * FROM read_parquet(pipeline_files('papers/*/*.parquet'), hive_partitioning = true);

-- A row for each phrase of each paper. Group by stem.
CREATE OR REPLACE VIEW keyphrases AS
    SELECT * FROM read_parquet(pipeline_files('keyphrases/*/*.parquet'), hive_partitioning = true);

-- A row for each record that was read and not kept.
CREATE OR REPLACE VIEW rejects AS
    SELECT * FROM read_parquet(pipeline_files('rejects/*.parquet'));

-- A row for each run.
CREATE OR REPLACE VIEW runs AS
    SELECT * FROM read_parquet(pipeline_files('runs/*.parquet'));

-- A row for each stem, under its commonest spelling.
CREATE OR REPLACE VIEW phrases AS
    SELECT stem, mode(phrase) AS phrase, count(*) AS papers, avg(score) AS mean_score
    FROM keyphrases GROUP BY stem;

-- The keyphrases with what is known of their papers.
CREATE OR REPLACE VIEW paper_phrases AS
    SELECT k.*, p.title, p.year, p.date, p.venue, p.fields_of_study, p.doi, p.arxiv_id
    FROM keyphrases k JOIN papers p USING (id, run_id);
