"""Model families: their two saved forms, their codes and their searches."""
