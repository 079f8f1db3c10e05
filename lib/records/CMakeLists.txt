find_package(LibXml2 REQUIRED)
pkg_check_modules(cmark REQUIRED IMPORTED_TARGET libcmark)
find_library(CSV csv REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)

firth_library(markup markup PUBLIC firth_text PRIVATE LibXml2::LibXml2 PkgConfig::cmark)
firth_library(records . PUBLIC firth_text firth_markup PRIVATE simdjson::simdjson LibXml2::LibXml2 ${CSV})
target_include_directories(firth_records SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
