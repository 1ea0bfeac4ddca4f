neuroct_add_files(AneurysmSegmentation WITH_GENERIC_TESTS
  SCRIPTS *.py
  RESOURCES Resources/*.png Resources/*.svg Resources/*.ui
  )

if(BUILD_TESTING)
  slicer_add_python_unittest(SCRIPT AneurysmSegmentation.py)
endif()
