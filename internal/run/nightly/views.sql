-- Views of this folder for DuckDB 1.1 or later: duckdb -init views.sql
-- They find the folder that holds this file if it is the current one, is where it was written, or lies beside or
-- directly below one of those. If not, first say where it is: SET VARIABLE pipeline_output = 'PATH';
-- Each run writes this file again, so keep your own views in another.

{{if .Local -}}
SET VARIABLE pipeline_found = coalesce(getvariable('pipeline_output'), (
    SELECT regexp_replace(filename[:-11], '([[*?])', '[\1]', 'g')
    FROM read_text(['./views.sql', {{.Folder}} || '/views.sql', './*/views.sql', {{.Parent}} || '/*/views.sql'])
    WHERE contains(content, '{{.Tables}}') -- stands for the tables as this file's run left them
    ORDER BY filename != './views.sql', filename != {{.Path}} || '/views.sql', filename LIMIT 1
), error('this views.sql is not in the folder that it was written for; first run: SET VARIABLE pipeline_output = ''PATH'';'));

{{end -}}
CREATE OR REPLACE MACRO pipeline_files(pattern) AS
    coalesce(getvariable('pipeline_output'), getvariable('pipeline_found'), {{.Folder}}) || '/' || pattern;

-- DuckDB's own partitioning would also take columns from the names of the folders above this one.
CREATE OR REPLACE MACRO pipeline_day(path) AS regexp_extract(path, 'run_date=([0-9-]+).[^/\\]*$', 1)::DATE;

-- A row for each paper.
CREATE OR REPLACE VIEW papers AS
    SELECT * EXCLUDE (filename), pipeline_day(filename) AS run_date
    FROM read_parquet(pipeline_files('papers/*/*.parquet'), hive_partitioning = false, filename = true);

-- A row for each phrase of each paper. Group by stem.
CREATE OR REPLACE VIEW keyphrases AS
    SELECT * EXCLUDE (filename), pipeline_day(filename) AS run_date
    FROM read_parquet(pipeline_files('keyphrases/*/*.parquet'), hive_partitioning = false, filename = true);
{{if .Concepts}}
-- A row for each concept of each paper.
CREATE OR REPLACE VIEW concepts AS
    SELECT * EXCLUDE (filename), pipeline_day(filename) AS run_date
    FROM read_parquet(pipeline_files('concepts/*/*.parquet'), hive_partitioning = false, filename = true);
{{end}}
-- The rows of papers that were replaced, with the day on which that happened.
CREATE OR REPLACE VIEW history AS
    SELECT * EXCLUDE (filename), pipeline_day(filename) AS replaced_on
    FROM read_parquet(pipeline_files('{{if .History}}history{{else}}papers{{end}}/*/*.parquet'), hive_partitioning = false, filename = true){{if not .History}} LIMIT 0{{end}};

-- A row for each record that was read and not kept.
CREATE OR REPLACE VIEW rejects AS
    SELECT * FROM read_parquet(pipeline_files('rejects/*.parquet'), hive_partitioning = false);

-- A row for each run.
CREATE OR REPLACE VIEW runs AS
    SELECT * FROM read_parquet(pipeline_files('runs/*.parquet'), hive_partitioning = false);

-- A row for each stem, under its commonest spelling.
CREATE OR REPLACE VIEW phrases AS
    SELECT stem, mode(phrase) AS phrase, count(DISTINCT id) AS papers, avg(score) AS mean_score
    FROM keyphrases GROUP BY stem;

-- The keyphrases with what is known of their papers.
CREATE OR REPLACE VIEW paper_phrases AS
    SELECT k.*, p.title, p.year, p.date, p.venue, p.fields_of_study, p.doi, p.arxiv_id, p.pmid
    FROM keyphrases k JOIN papers p USING (id, run_id);
