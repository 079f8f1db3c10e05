firth_library(records . PUBLIC firth_text)
