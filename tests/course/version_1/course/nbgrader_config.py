c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "regression"
c.GenerateAssignment.exporter_class = "fitmark.course.plugins.ReleaseExporter"
c.Autograde.exporter_class = "fitmark.course.plugins.AutogradeExporter"
c.GenerateFeedback.exporter_class = "fitmark.course.plugins.FeedbackExporter"
c.ExportApp.plugin_class = "fitmark.lms.nbgrader_csv.ExportPlugin"
