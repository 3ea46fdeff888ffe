BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('09bc1501e461410fb4a01f6749a9ca80','quiz',NULL,'regression');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('51cb8a83a95c4b1195c5881cca0f7ea4','fit-answer','98ceb0085a214e3abe6087ae3b272fd8','SolutionCell');
INSERT INTO "base_cell" VALUES('1708503243b948b8b620a36f9c95d41b','fit','98ceb0085a214e3abe6087ae3b272fd8','GradeCell');
INSERT INTO "base_cell" VALUES('8b356ab560604b2a871bf658091494b0','eta-answer','98ceb0085a214e3abe6087ae3b272fd8','SolutionCell');
INSERT INTO "base_cell" VALUES('123f9f95845245e4b2038da3dcab6ea6','eta','98ceb0085a214e3abe6087ae3b272fd8','GradeCell');
INSERT INTO "base_cell" VALUES('2614297839d943bd8a3a67b1703a804d','odds-answer','98ceb0085a214e3abe6087ae3b272fd8','SolutionCell');
INSERT INTO "base_cell" VALUES('4b3d2f43634e4df2bb568a430dc7f63a','odds','98ceb0085a214e3abe6087ae3b272fd8','GradeCell');
INSERT INTO "base_cell" VALUES('ddaf4c31d3de4ea4be4351bcdc20b19c','p-answer','98ceb0085a214e3abe6087ae3b272fd8','SolutionCell');
INSERT INTO "base_cell" VALUES('b1238e922054493f918ad69a6591806c','p','98ceb0085a214e3abe6087ae3b272fd8','GradeCell');
INSERT INTO "base_cell" VALUES('024f08a9b67e40a099f24318fbf8aed6','double-answer','98ceb0085a214e3abe6087ae3b272fd8','SolutionCell');
INSERT INTO "base_cell" VALUES('d9f6623cc08b4322ace51ea8ad8c9383','double','98ceb0085a214e3abe6087ae3b272fd8','GradeCell');
INSERT INTO "base_cell" VALUES('c089039c59c34a199688478f0b8393cb','words','98ceb0085a214e3abe6087ae3b272fd8','GradeCell');
INSERT INTO "base_cell" VALUES('81a941ff26ff435ea3a41d24283b850f','words','98ceb0085a214e3abe6087ae3b272fd8','SolutionCell');
INSERT INTO "base_cell" VALUES('99543acbe6f14b3f87fbad7d65a406c5','ratio-answer','98ceb0085a214e3abe6087ae3b272fd8','SolutionCell');
INSERT INTO "base_cell" VALUES('1c58a1173d9e484c9c552338871f008d','ratio','98ceb0085a214e3abe6087ae3b272fd8','GradeCell');
INSERT INTO "base_cell" VALUES('2a191eabee6a4667861ccf166bd13b03','b0-answer','98ceb0085a214e3abe6087ae3b272fd8','SolutionCell');
INSERT INTO "base_cell" VALUES('ad2793c3798f4b6dbb067147cef8af45','b0','98ceb0085a214e3abe6087ae3b272fd8','GradeCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('f85668dc6fad4b09842e47d6dc3d406e','0f194ed6a3cb40f98f96d08beea70e58','51cb8a83a95c4b1195c5881cca0f7ea4',NULL,NULL);
INSERT INTO "comment" VALUES('eb4e13327cf845999a9d733a5d8e16f0','0f194ed6a3cb40f98f96d08beea70e58','8b356ab560604b2a871bf658091494b0',NULL,'Neatly done.');
INSERT INTO "comment" VALUES('61477ae94fda4a42a93391d08d6afe3e','0f194ed6a3cb40f98f96d08beea70e58','2614297839d943bd8a3a67b1703a804d',NULL,NULL);
INSERT INTO "comment" VALUES('2999956891f145ba9a9d8f116994e464','0f194ed6a3cb40f98f96d08beea70e58','ddaf4c31d3de4ea4be4351bcdc20b19c',NULL,NULL);
INSERT INTO "comment" VALUES('128142ba9e1e4265a5d857f07b945800','0f194ed6a3cb40f98f96d08beea70e58','024f08a9b67e40a099f24318fbf8aed6',NULL,NULL);
INSERT INTO "comment" VALUES('3ba28606597340d1b63b0688982f7b6b','0f194ed6a3cb40f98f96d08beea70e58','81a941ff26ff435ea3a41d24283b850f',NULL,'Say by how much.');
INSERT INTO "comment" VALUES('5f9417d3a31f477d97d2cc23b84c1e54','0f194ed6a3cb40f98f96d08beea70e58','99543acbe6f14b3f87fbad7d65a406c5',NULL,NULL);
INSERT INTO "comment" VALUES('eece2a58e9fb4113af310ea11c81aae2','0f194ed6a3cb40f98f96d08beea70e58','2a191eabee6a4667861ccf166bd13b03',NULL,NULL);
INSERT INTO "comment" VALUES('8c6b771b01464a87874587df6d9664fe','a1e816ff46f04a3984f7332eede3f863','51cb8a83a95c4b1195c5881cca0f7ea4',NULL,NULL);
INSERT INTO "comment" VALUES('27935331b27d482198bb0dda48528585','a1e816ff46f04a3984f7332eede3f863','8b356ab560604b2a871bf658091494b0',NULL,NULL);
INSERT INTO "comment" VALUES('0b168a9681a940dba5258369b8f6ed06','a1e816ff46f04a3984f7332eede3f863','2614297839d943bd8a3a67b1703a804d',NULL,NULL);
INSERT INTO "comment" VALUES('e27671c7356b4490a63cd167a6439029','a1e816ff46f04a3984f7332eede3f863','ddaf4c31d3de4ea4be4351bcdc20b19c',NULL,NULL);
INSERT INTO "comment" VALUES('a0739e8ed7b24bd2b959aef990b380fc','a1e816ff46f04a3984f7332eede3f863','024f08a9b67e40a099f24318fbf8aed6',NULL,NULL);
INSERT INTO "comment" VALUES('f8f0be89b7b44040b71c3ef565fbc603','a1e816ff46f04a3984f7332eede3f863','81a941ff26ff435ea3a41d24283b850f',NULL,'Which way?');
INSERT INTO "comment" VALUES('69b2d331da6d427981126cbc5e298a89','a1e816ff46f04a3984f7332eede3f863','99543acbe6f14b3f87fbad7d65a406c5',NULL,NULL);
INSERT INTO "comment" VALUES('25a640345d1748d6a33f54a2462bdebd','a1e816ff46f04a3984f7332eede3f863','2a191eabee6a4667861ccf166bd13b03',NULL,NULL);
INSERT INTO "comment" VALUES('d14eea9f0ceb4b6e857bcccf47c300e8','22435d32a8df4ac883d432ac04d24057','51cb8a83a95c4b1195c5881cca0f7ea4',NULL,NULL);
INSERT INTO "comment" VALUES('c8e85bc2ab294403a21501ee9fea9e6f','22435d32a8df4ac883d432ac04d24057','8b356ab560604b2a871bf658091494b0',NULL,NULL);
INSERT INTO "comment" VALUES('be0b3272f5b84cecad7b79d60a013943','22435d32a8df4ac883d432ac04d24057','2614297839d943bd8a3a67b1703a804d',NULL,NULL);
INSERT INTO "comment" VALUES('0fbf51a94a23432c94ec82e255e4e178','22435d32a8df4ac883d432ac04d24057','ddaf4c31d3de4ea4be4351bcdc20b19c',NULL,NULL);
INSERT INTO "comment" VALUES('4bc02c3203dd4a0fa58f3892c1caba67','22435d32a8df4ac883d432ac04d24057','024f08a9b67e40a099f24318fbf8aed6',NULL,NULL);
INSERT INTO "comment" VALUES('ea2ac15112a240ff938e3436533b138a','22435d32a8df4ac883d432ac04d24057','81a941ff26ff435ea3a41d24283b850f',NULL,NULL);
INSERT INTO "comment" VALUES('1f97e6c6ef2640e6b8aec94cb5ebfbce','22435d32a8df4ac883d432ac04d24057','99543acbe6f14b3f87fbad7d65a406c5',NULL,NULL);
INSERT INTO "comment" VALUES('3dfd83b8a190496799d7e65fa0a4560b','22435d32a8df4ac883d432ac04d24057','2a191eabee6a4667861ccf166bd13b03',NULL,NULL);
INSERT INTO "comment" VALUES('7ad6e635f5a848579871ff92d9b373c4','72c1beb41a1641efadae4d018aa3d559','51cb8a83a95c4b1195c5881cca0f7ea4',NULL,NULL);
INSERT INTO "comment" VALUES('58ce66bd574f4e6fb2580d0947bc538a','72c1beb41a1641efadae4d018aa3d559','8b356ab560604b2a871bf658091494b0',NULL,NULL);
INSERT INTO "comment" VALUES('99783904dd3d430f8d8281e04575ca6e','72c1beb41a1641efadae4d018aa3d559','2614297839d943bd8a3a67b1703a804d',NULL,NULL);
INSERT INTO "comment" VALUES('2eb067401603401f86c09cc469130b2d','72c1beb41a1641efadae4d018aa3d559','ddaf4c31d3de4ea4be4351bcdc20b19c',NULL,NULL);
INSERT INTO "comment" VALUES('9d61d92774e0459d86456e0a634f4821','72c1beb41a1641efadae4d018aa3d559','024f08a9b67e40a099f24318fbf8aed6',NULL,NULL);
INSERT INTO "comment" VALUES('79526c08a4974cc3b10e4882e1bdafb0','72c1beb41a1641efadae4d018aa3d559','81a941ff26ff435ea3a41d24283b850f',NULL,NULL);
INSERT INTO "comment" VALUES('c61b282d36a246ce8d6a78b511bdb549','72c1beb41a1641efadae4d018aa3d559','99543acbe6f14b3f87fbad7d65a406c5',NULL,NULL);
INSERT INTO "comment" VALUES('45bf6fb1c18d49c2b466fd11b31e2be3','72c1beb41a1641efadae4d018aa3d559','2a191eabee6a4667861ccf166bd13b03',NULL,NULL);
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('regression');
CREATE TABLE fitmark_record (
	assignment VARCHAR(128) NOT NULL, 
	student VARCHAR(128) NOT NULL, 
	format INTEGER NOT NULL, 
	record TEXT NOT NULL, 
	reported TEXT, 
	PRIMARY KEY (assignment, student)
);
INSERT INTO "fitmark_record" VALUES('quiz','ann',1,'{"inputs":{"questions":"bd234a4a4468de0eede9c2c91814bdc2","key":"245a5a0fa1635b6f09c42ce6c30f0e1a","points":"38f3fd981b80297bacda500011500ad9","data":"ace0cba7e4f185c9a376eac71718f010","limits":"6165f461ebacd01dee3c3a24f1754971","fitmark":"f926e8f74d39058f1d641f12d9b0db09","submission":"022669309ad5e0cca449e18d33b8397946ca30a56a12b3410dd32c8e9682af5b","time":"99672c5bf8ce4533d9836ab9c8863348"},"questions":[{"id":"fit","notebook":"quiz","title":"Question on fit","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"fit","outcome":"correct","credit":1.0,"given":"GLM (binomial, logit link) on 250 rows: const, hours","message":"Correct.","mistake":null,"mistake_title":null,"number":null}],"message":"","comment":"","hand_marked":false},{"id":"eta","notebook":"quiz","title":"Question on eta","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"eta","outcome":"correct","credit":1.0,"given":"1.2242","message":"Correct.","mistake":null,"mistake_title":null,"number":1.2242015034197289}],"message":"","comment":"","hand_marked":false},{"id":"odds","notebook":"quiz","title":"Question on odds","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"odds","outcome":"correct","credit":1.0,"given":"3.40145","message":"Correct.","mistake":null,"mistake_title":null,"number":3.40144895276892}],"message":"","comment":"","hand_marked":false},{"id":"p","notebook":"quiz","title":"Question on p","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"p","outcome":"correct","credit":1.0,"given":"0.772802","message":"Correct.","mistake":null,"mistake_title":null,"number":0.7728020906908606}],"message":"","comment":"","hand_marked":false},{"id":"double","notebook":"quiz","title":"A function","outcome":"correct","score":1.0,"max_score":1.0,"kind":"plain","mistake":null,"parts":[],"message":"Your answer passed the tests.","comment":"","hand_marked":false},{"id":"words","notebook":"quiz","title":"In words","outcome":"manual","score":null,"max_score":3.0,"kind":"manual","mistake":null,"parts":[],"message":"","comment":"","hand_marked":false},{"id":"ratio","notebook":"quiz","title":"Question on ratio","outcome":"correct","score":0.0,"max_score":0.0,"kind":"key","mistake":null,"parts":[{"variable":"ratio","outcome":"correct","credit":1.0,"given":"4.87489","message":"Correct.","mistake":null,"mistake_title":null,"number":4.87488793056964}],"message":"","comment":"","hand_marked":false},{"id":"b0","notebook":"quiz","title":"Question on b0","outcome":"correct","score":0.0,"max_score":0.0,"kind":"key","mistake":null,"parts":[{"variable":"b0","outcome":"correct","credit":1.0,"given":"-2.47203","message":"Correct.","mistake":null,"mistake_title":null,"number":-2.4720250996106987}],"message":"","comment":"","hand_marked":false}],"answers":{"quiz/fit":"0cd3bbb1b2e845278897d4255134ef15","quiz/eta":"e037e0df3155b9faff62d341c923e665","quiz/odds":"b2c4f3603ff92625867b7dd448d80b2d","quiz/p":"31192f98af975d01edd9494a22d1d770","quiz/double":"88993c4ea70e77927e884d25d119d4b1","quiz/words":"8ea8f7d512ab3a947faab05a21c84ffd","quiz/ratio":"78328d9a2dca02ec24670e4c7e589068","quiz/b0":"44ce9f148f62e4f0f0373359ea625ffa"},"answer_cells":{"quiz/fit-answer":"quiz/fit","quiz/eta-answer":"quiz/eta","quiz/odds-answer":"quiz/odds","quiz/p-answer":"quiz/p","quiz/double-answer":"quiz/double","quiz/ratio-answer":"quiz/ratio","quiz/b0-answer":"quiz/b0"},"variant":2}','{"score":11.5,"penalty":0.0,"scores":{"fit":2.0,"eta":2.0,"odds":2.0,"p":2.0,"double":1.0,"words":2.5,"ratio":0.0,"b0":0.0},"inputs":{"questions":"bd234a4a4468de0eede9c2c91814bdc2","key":"245a5a0fa1635b6f09c42ce6c30f0e1a","points":"38f3fd981b80297bacda500011500ad9","data":"ace0cba7e4f185c9a376eac71718f010","limits":"6165f461ebacd01dee3c3a24f1754971","fitmark":"f926e8f74d39058f1d641f12d9b0db09","submission":"022669309ad5e0cca449e18d33b8397946ca30a56a12b3410dd32c8e9682af5b","time":"99672c5bf8ce4533d9836ab9c8863348"},"page":"213c935a6d7044303e0f7ebdbe44eed7"}');
INSERT INTO "fitmark_record" VALUES('quiz','bob',1,'{"inputs":{"questions":"bd234a4a4468de0eede9c2c91814bdc2","key":"245a5a0fa1635b6f09c42ce6c30f0e1a","points":"38f3fd981b80297bacda500011500ad9","data":"ace0cba7e4f185c9a376eac71718f010","limits":"6165f461ebacd01dee3c3a24f1754971","fitmark":"f926e8f74d39058f1d641f12d9b0db09","submission":"16d691d3cb577bbd64cc7704e2044a1c34b224e038380c3dcf82c4b33d077b16","time":"99672c5bf8ce4533d9836ab9c8863348"},"questions":[{"id":"fit","notebook":"quiz","title":"Question on fit","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"fit","outcome":"correct","credit":1.0,"given":"GLM (binomial, logit link) on 250 rows: const, hours","message":"Correct.","mistake":null,"mistake_title":null,"number":null}],"message":"","comment":"","hand_marked":false},{"id":"eta","notebook":"quiz","title":"Question on eta","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"eta","outcome":"correct","credit":1.0,"given":"1.00255","message":"Correct.","mistake":null,"mistake_title":null,"number":1.0025460280321687}],"message":"","comment":"","hand_marked":false},{"id":"odds","notebook":"quiz","title":"Question on odds","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"odds","outcome":"correct","credit":1.0,"given":"2.72521","message":"Correct.","mistake":null,"mistake_title":null,"number":2.7252114679785624}],"message":"","comment":"","hand_marked":false},{"id":"p","notebook":"quiz","title":"Question on p","outcome":"mistake","score":0.0,"max_score":2.0,"kind":"key","mistake":"odds-for-probability","parts":[{"variable":"p","outcome":"mistake","credit":0.0,"given":"2.72521","message":"2.73 is the odds. Divide by 1 + odds to get the probability.","mistake":"odds-for-probability","mistake_title":"Odds for probability","number":2.7252114679785624}],"message":"","comment":"","hand_marked":false},{"id":"double","notebook":"quiz","title":"A function","outcome":"correct","score":1.0,"max_score":1.0,"kind":"plain","mistake":null,"parts":[],"message":"Your answer passed the tests.","comment":"","hand_marked":false},{"id":"words","notebook":"quiz","title":"In words","outcome":"manual","score":null,"max_score":3.0,"kind":"manual","mistake":null,"parts":[],"message":"","comment":"","hand_marked":false},{"id":"ratio","notebook":"quiz","title":"Question on ratio","outcome":"correct","score":0.0,"max_score":0.0,"kind":"key","mistake":null,"parts":[{"variable":"ratio","outcome":"correct","credit":1.0,"given":"4.29016","message":"Correct.","mistake":null,"mistake_title":null,"number":4.290159495577235}],"message":"","comment":"","hand_marked":false},{"id":"b0","notebook":"quiz","title":"Question on b0","outcome":"correct","score":0.0,"max_score":0.0,"kind":"key","mistake":null,"parts":[{"variable":"b0","outcome":"correct","credit":1.0,"given":"-2.39554","message":"Correct.","mistake":null,"mistake_title":null,"number":-2.395543096946295}],"message":"","comment":"","hand_marked":false}],"answers":{"quiz/fit":"486f2626fbb68a8cd912620018e235a3","quiz/eta":"e037e0df3155b9faff62d341c923e665","quiz/odds":"b2c4f3603ff92625867b7dd448d80b2d","quiz/p":"0588969f5c886d5938f0d8846c438bb8","quiz/double":"88993c4ea70e77927e884d25d119d4b1","quiz/words":"a3d56aabdb0326d9240106aec10656d4","quiz/ratio":"78328d9a2dca02ec24670e4c7e589068","quiz/b0":"44ce9f148f62e4f0f0373359ea625ffa"},"answer_cells":{"quiz/fit-answer":"quiz/fit","quiz/eta-answer":"quiz/eta","quiz/odds-answer":"quiz/odds","quiz/p-answer":"quiz/p","quiz/double-answer":"quiz/double","quiz/ratio-answer":"quiz/ratio","quiz/b0-answer":"quiz/b0"},"variant":1}','{"score":7.5,"penalty":0.0,"scores":{"fit":2.0,"eta":2.0,"odds":2.0,"p":0.5,"double":1.0,"words":null,"ratio":0.0,"b0":0.0},"inputs":{"questions":"bd234a4a4468de0eede9c2c91814bdc2","key":"245a5a0fa1635b6f09c42ce6c30f0e1a","points":"38f3fd981b80297bacda500011500ad9","data":"ace0cba7e4f185c9a376eac71718f010","limits":"6165f461ebacd01dee3c3a24f1754971","fitmark":"f926e8f74d39058f1d641f12d9b0db09","submission":"16d691d3cb577bbd64cc7704e2044a1c34b224e038380c3dcf82c4b33d077b16","time":"99672c5bf8ce4533d9836ab9c8863348"},"page":"db3739c60e814f8a097ae7c2c0c8996a"}');
INSERT INTO "fitmark_record" VALUES('quiz','cat',1,'{"inputs":{"questions":"bd234a4a4468de0eede9c2c91814bdc2","key":"245a5a0fa1635b6f09c42ce6c30f0e1a","points":"38f3fd981b80297bacda500011500ad9","data":"ace0cba7e4f185c9a376eac71718f010","limits":"6165f461ebacd01dee3c3a24f1754971","fitmark":"f926e8f74d39058f1d641f12d9b0db09","submission":"f6495fcf337d2aabcfcc605d73de8e1572b3454deaff3699d027b7f30af52380","time":"99672c5bf8ce4533d9836ab9c8863348"},"questions":[{"id":"fit","notebook":"quiz","title":"Question on fit","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"fit","outcome":"correct","credit":1.0,"given":"GLM (binomial, logit link) on 250 rows: const, hours","message":"Correct.","mistake":null,"mistake_title":null,"number":null}],"message":"","comment":"","hand_marked":false},{"id":"eta","notebook":"quiz","title":"Question on eta","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"eta","outcome":"correct","credit":1.0,"given":"1.2242","message":"Correct.","mistake":null,"mistake_title":null,"number":1.2242015034197289}],"message":"","comment":"","hand_marked":false},{"id":"odds","notebook":"quiz","title":"Question on odds","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"odds","outcome":"correct","credit":1.0,"given":"3.40145","message":"Correct.","mistake":null,"mistake_title":null,"number":3.40144895276892}],"message":"","comment":"","hand_marked":false},{"id":"p","notebook":"quiz","title":"Question on p","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"p","outcome":"correct","credit":1.0,"given":"0.772802","message":"Correct.","mistake":null,"mistake_title":null,"number":0.7728020906908606}],"message":"","comment":"","hand_marked":false},{"id":"double","notebook":"quiz","title":"A function","outcome":"correct","score":1.0,"max_score":1.0,"kind":"plain","mistake":null,"parts":[],"message":"Your answer passed the tests.","comment":"","hand_marked":false},{"id":"words","notebook":"quiz","title":"In words","outcome":"manual","score":null,"max_score":3.0,"kind":"manual","mistake":null,"parts":[],"message":"","comment":"","hand_marked":false},{"id":"ratio","notebook":"quiz","title":"Question on ratio","outcome":"correct","score":0.0,"max_score":0.0,"kind":"key","mistake":null,"parts":[{"variable":"ratio","outcome":"correct","credit":1.0,"given":"4.87489","message":"Correct.","mistake":null,"mistake_title":null,"number":4.87488793056964}],"message":"","comment":"","hand_marked":false},{"id":"b0","notebook":"quiz","title":"Question on b0","outcome":"correct","score":0.0,"max_score":0.0,"kind":"key","mistake":null,"parts":[{"variable":"b0","outcome":"correct","credit":1.0,"given":"-2.47203","message":"Correct.","mistake":null,"mistake_title":null,"number":-2.4720250996106987}],"message":"","comment":"","hand_marked":false}],"answers":{"quiz/fit":"afa9ee6897990efeb43dc5b39b31449a","quiz/eta":"047b678c9cd9f1b10e20ff410e340d23","quiz/odds":"b2c4f3603ff92625867b7dd448d80b2d","quiz/p":"31192f98af975d01edd9494a22d1d770","quiz/double":"88993c4ea70e77927e884d25d119d4b1","quiz/words":"8ea8f7d512ab3a947faab05a21c84ffd","quiz/ratio":"78328d9a2dca02ec24670e4c7e589068","quiz/b0":"44ce9f148f62e4f0f0373359ea625ffa"},"answer_cells":{"quiz/fit-answer":"quiz/fit","quiz/eta-answer":"quiz/eta","quiz/odds-answer":"quiz/odds","quiz/p-answer":"quiz/p","quiz/double-answer":"quiz/double","quiz/ratio-answer":"quiz/ratio","quiz/b0-answer":"quiz/b0"},"notes":[{"text":"The notebook imports pingouin_x, which the grader does not have.","review":true,"private":false}],"variant":2,"missing_modules":["pingouin_x"]}','{"score":12.5,"penalty":0.0,"scores":{"fit":2.0,"eta":2.0,"odds":2.0,"p":2.0,"double":1.5,"words":3.0,"ratio":0.0,"b0":0.0},"inputs":{"questions":"bd234a4a4468de0eede9c2c91814bdc2","key":"245a5a0fa1635b6f09c42ce6c30f0e1a","points":"38f3fd981b80297bacda500011500ad9","data":"ace0cba7e4f185c9a376eac71718f010","limits":"6165f461ebacd01dee3c3a24f1754971","fitmark":"f926e8f74d39058f1d641f12d9b0db09","submission":"f6495fcf337d2aabcfcc605d73de8e1572b3454deaff3699d027b7f30af52380","time":"99672c5bf8ce4533d9836ab9c8863348"},"page":"30f458402d3aa87969cfdb0540482952"}');
INSERT INTO "fitmark_record" VALUES('quiz','dan',1,'{"inputs":{"questions":"bd234a4a4468de0eede9c2c91814bdc2","key":"245a5a0fa1635b6f09c42ce6c30f0e1a","points":"38f3fd981b80297bacda500011500ad9","data":"ace0cba7e4f185c9a376eac71718f010","limits":"6165f461ebacd01dee3c3a24f1754971","fitmark":"f926e8f74d39058f1d641f12d9b0db09","submission":"f2285251163dc4d7ea427e691e5f663e65e5ebf1f9865a39d14802b2fbb24102","time":"99672c5bf8ce4533d9836ab9c8863348"},"questions":[{"id":"fit","notebook":"quiz","title":"Question on fit","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"fit","outcome":"correct","credit":1.0,"given":"GLM (binomial, logit link) on 250 rows: const, hours","message":"Correct.","mistake":null,"mistake_title":null,"number":null}],"message":"","comment":"","hand_marked":false},{"id":"eta","notebook":"quiz","title":"Question on eta","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"eta","outcome":"correct","credit":1.0,"given":"2.28701","message":"Correct.","mistake":null,"mistake_title":null,"number":2.2870091840913527}],"message":"","comment":"","hand_marked":false},{"id":"odds","notebook":"quiz","title":"Question on odds","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"odds","outcome":"correct","credit":1.0,"given":"9.84545","message":"Correct.","mistake":null,"mistake_title":null,"number":9.845447682021017}],"message":"","comment":"","hand_marked":false},{"id":"p","notebook":"quiz","title":"Question on p","outcome":"correct","score":2.0,"max_score":2.0,"kind":"key","mistake":null,"parts":[{"variable":"p","outcome":"correct","credit":1.0,"given":"0.907795","message":"Correct.","mistake":null,"mistake_title":null,"number":0.9077954152452605}],"message":"","comment":"","hand_marked":false},{"id":"double","notebook":"quiz","title":"A function","outcome":"correct","score":1.0,"max_score":1.0,"kind":"plain","mistake":null,"parts":[],"message":"Your answer passed the tests.","comment":"","hand_marked":false},{"id":"words","notebook":"quiz","title":"In words","outcome":"manual","score":null,"max_score":3.0,"kind":"manual","mistake":null,"parts":[],"message":"","comment":"","hand_marked":false},{"id":"ratio","notebook":"quiz","title":"Question on ratio","outcome":"correct","score":0.0,"max_score":0.0,"kind":"key","mistake":null,"parts":[{"variable":"ratio","outcome":"correct","credit":1.0,"given":"4.72953","message":"Correct.","mistake":null,"mistake_title":null,"number":4.729528993331702}],"message":"","comment":"","hand_marked":false},{"id":"b0","notebook":"quiz","title":"Question on b0","outcome":"correct","score":0.0,"max_score":0.0,"kind":"key","mistake":null,"parts":[{"variable":"b0","outcome":"correct","credit":1.0,"given":"-2.37447","message":"Correct.","mistake":null,"mistake_title":null,"number":-2.3744676728149234}],"message":"","comment":"","hand_marked":false}],"answers":{"quiz/fit":"4cb8371f3fff624f8da99da16ab2f997","quiz/eta":"047b678c9cd9f1b10e20ff410e340d23","quiz/odds":"b2c4f3603ff92625867b7dd448d80b2d","quiz/p":"31192f98af975d01edd9494a22d1d770","quiz/double":"88993c4ea70e77927e884d25d119d4b1","quiz/words":"8ea8f7d512ab3a947faab05a21c84ffd","quiz/ratio":"78328d9a2dca02ec24670e4c7e589068","quiz/b0":"44ce9f148f62e4f0f0373359ea625ffa"},"answer_cells":{"quiz/fit-answer":"quiz/fit","quiz/eta-answer":"quiz/eta","quiz/odds-answer":"quiz/odds","quiz/p-answer":"quiz/p","quiz/double-answer":"quiz/double","quiz/ratio-answer":"quiz/ratio","quiz/b0-answer":"quiz/b0"},"notes":[{"text":"The notebook imports pingouin_x, which the grader does not have.","review":true,"private":false}],"variant":0,"missing_modules":["pingouin_x"]}','{"score":11.0,"penalty":0.0,"scores":{"fit":2.0,"eta":2.0,"odds":2.0,"p":2.0,"double":1.0,"words":2.0,"ratio":0.0,"b0":0.0},"inputs":{"questions":"bd234a4a4468de0eede9c2c91814bdc2","key":"245a5a0fa1635b6f09c42ce6c30f0e1a","points":"38f3fd981b80297bacda500011500ad9","data":"ace0cba7e4f185c9a376eac71718f010","limits":"6165f461ebacd01dee3c3a24f1754971","fitmark":"f926e8f74d39058f1d641f12d9b0db09","submission":"f2285251163dc4d7ea427e691e5f663e65e5ebf1f9865a39d14802b2fbb24102","time":"99672c5bf8ce4533d9836ab9c8863348"},"page":"35cbb57701a650ffdd5cf22568de4b1c"}');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('fe7c6d6d28d54bfa914a85d825e74b5e','0f194ed6a3cb40f98f96d08beea70e58','1708503243b948b8b620a36f9c95d41b',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('15fc28c8c6d8424eaa8a96d03d95d24c','0f194ed6a3cb40f98f96d08beea70e58','123f9f95845245e4b2038da3dcab6ea6',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('cbd04da1480b47309c5fcfc77ef1484e','0f194ed6a3cb40f98f96d08beea70e58','4b3d2f43634e4df2bb568a430dc7f63a',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('4de35a5236b4497a838c6eecf12f1725','0f194ed6a3cb40f98f96d08beea70e58','b1238e922054493f918ad69a6591806c',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('9580ef1025494f2fb5bbdd0ff7b04b4d','0f194ed6a3cb40f98f96d08beea70e58','d9f6623cc08b4322ace51ea8ad8c9383',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('ca280e98752d4bee8287109eba761015','0f194ed6a3cb40f98f96d08beea70e58','c089039c59c34a199688478f0b8393cb',NULL,2.5,NULL,0);
INSERT INTO "grade" VALUES('ae9fbc8e11ac43c6b95ac5da97abd237','0f194ed6a3cb40f98f96d08beea70e58','1c58a1173d9e484c9c552338871f008d',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('1b91d586b88346588894fac7544447a5','0f194ed6a3cb40f98f96d08beea70e58','ad2793c3798f4b6dbb067147cef8af45',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('e56a036a0dad4ff482fd2441aecad5f8','a1e816ff46f04a3984f7332eede3f863','1708503243b948b8b620a36f9c95d41b',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('f7e4a37a37924b21a814d69c3e0eb4ef','a1e816ff46f04a3984f7332eede3f863','123f9f95845245e4b2038da3dcab6ea6',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('9b277056459f4777be1e9da76cb76e79','a1e816ff46f04a3984f7332eede3f863','4b3d2f43634e4df2bb568a430dc7f63a',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('298864c67fdd4f19b6b3d847980ece1e','a1e816ff46f04a3984f7332eede3f863','b1238e922054493f918ad69a6591806c',0.0,0.5,NULL,0);
INSERT INTO "grade" VALUES('c8860f44c1fe4992b567c3873417f8cf','a1e816ff46f04a3984f7332eede3f863','d9f6623cc08b4322ace51ea8ad8c9383',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('ff0717711e994e0bb6d0ffc5ac40d37c','a1e816ff46f04a3984f7332eede3f863','c089039c59c34a199688478f0b8393cb',NULL,NULL,NULL,1);
INSERT INTO "grade" VALUES('58915922cf7d4da2bdc4c44db1f0e7c4','a1e816ff46f04a3984f7332eede3f863','1c58a1173d9e484c9c552338871f008d',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('120bb0458cae46fab4d8fa4f0a126811','a1e816ff46f04a3984f7332eede3f863','ad2793c3798f4b6dbb067147cef8af45',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('7ba85d1f4dca4ef59bdc2c360b0b8c06','22435d32a8df4ac883d432ac04d24057','1708503243b948b8b620a36f9c95d41b',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('248aa43bd0ae4cf3abb42e9026a1fea2','22435d32a8df4ac883d432ac04d24057','123f9f95845245e4b2038da3dcab6ea6',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('52f139a55f574b808f70751ce179368f','22435d32a8df4ac883d432ac04d24057','4b3d2f43634e4df2bb568a430dc7f63a',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('0ed7d49dfc764501a9a254f04e743b70','22435d32a8df4ac883d432ac04d24057','b1238e922054493f918ad69a6591806c',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('5937e21cb5714b0ba0969ead1093fd4c','22435d32a8df4ac883d432ac04d24057','d9f6623cc08b4322ace51ea8ad8c9383',1.0,NULL,0.5,0);
INSERT INTO "grade" VALUES('502d9a1b1d934e2492fc8e9c08e30647','22435d32a8df4ac883d432ac04d24057','c089039c59c34a199688478f0b8393cb',NULL,3.0,NULL,0);
INSERT INTO "grade" VALUES('6ef9d5b44b4047528e808b3e8597c314','22435d32a8df4ac883d432ac04d24057','1c58a1173d9e484c9c552338871f008d',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('4d00b7de8fcf4cb6a00bc46d83de0b4d','22435d32a8df4ac883d432ac04d24057','ad2793c3798f4b6dbb067147cef8af45',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('2b983bc8a29b4df0a80a4a41e624ab7f','72c1beb41a1641efadae4d018aa3d559','1708503243b948b8b620a36f9c95d41b',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('f06ec7bc071a43809e6e417f815748d8','72c1beb41a1641efadae4d018aa3d559','123f9f95845245e4b2038da3dcab6ea6',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('546aa38cfbea4662bfad8e7cce45a474','72c1beb41a1641efadae4d018aa3d559','4b3d2f43634e4df2bb568a430dc7f63a',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('63564f843a024514988eee6c701e3da6','72c1beb41a1641efadae4d018aa3d559','b1238e922054493f918ad69a6591806c',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('119017db15f1446a976d65d3f4189a8a','72c1beb41a1641efadae4d018aa3d559','d9f6623cc08b4322ace51ea8ad8c9383',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('143fc56b5c044ee18a2006f696c285a0','72c1beb41a1641efadae4d018aa3d559','c089039c59c34a199688478f0b8393cb',NULL,2.0,NULL,0);
INSERT INTO "grade" VALUES('fb8b4544826c45318f1ced6e418d9497','72c1beb41a1641efadae4d018aa3d559','1c58a1173d9e484c9c552338871f008d',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('23adf3a819da4b99979a4ab46fb70a71','72c1beb41a1641efadae4d018aa3d559','ad2793c3798f4b6dbb067147cef8af45',0.0,NULL,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('1708503243b948b8b620a36f9c95d41b',2.0,'code');
INSERT INTO "grade_cells" VALUES('123f9f95845245e4b2038da3dcab6ea6',2.0,'code');
INSERT INTO "grade_cells" VALUES('4b3d2f43634e4df2bb568a430dc7f63a',2.0,'code');
INSERT INTO "grade_cells" VALUES('b1238e922054493f918ad69a6591806c',2.0,'code');
INSERT INTO "grade_cells" VALUES('d9f6623cc08b4322ace51ea8ad8c9383',1.0,'code');
INSERT INTO "grade_cells" VALUES('c089039c59c34a199688478f0b8393cb',3.0,'markdown');
INSERT INTO "grade_cells" VALUES('1c58a1173d9e484c9c552338871f008d',0.0,'code');
INSERT INTO "grade_cells" VALUES('ad2793c3798f4b6dbb067147cef8af45',0.0,'code');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('98ceb0085a214e3abe6087ae3b272fd8','quiz','09bc1501e461410fb4a01f6749a9ca80','{"display_name": "Python 3", "language": "python", "name": "python3"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('51cb8a83a95c4b1195c5881cca0f7ea4');
INSERT INTO "solution_cells" VALUES('8b356ab560604b2a871bf658091494b0');
INSERT INTO "solution_cells" VALUES('2614297839d943bd8a3a67b1703a804d');
INSERT INTO "solution_cells" VALUES('ddaf4c31d3de4ea4be4351bcdc20b19c');
INSERT INTO "solution_cells" VALUES('024f08a9b67e40a099f24318fbf8aed6');
INSERT INTO "solution_cells" VALUES('81a941ff26ff435ea3a41d24283b850f');
INSERT INTO "solution_cells" VALUES('99543acbe6f14b3f87fbad7d65a406c5');
INSERT INTO "solution_cells" VALUES('2a191eabee6a4667861ccf166bd13b03');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "source_cell" VALUES('8965106139bd41e39994f5cc5b908d49','setup','code',1,'import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from coursetools import check, my_variant
my = my_variant(STUDENT_ID)
study = my.data("study")','161eed5a6a7561ec2e3fbd9c4b3bf982','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('9ab929ad406b4f65acc9aaffa1a66b33','fit-answer','code',0,'# YOUR CODE HERE
raise NotImplementedError()','7bd402dcf0fb2b0dbba806b12da8c9b6','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('79c1fa2881ea4eac9af8e42f87f9efd2','fit','code',1,'check.model("fit")
### BEGIN HIDDEN TESTS
from fitmark import key
key.expect("fit", key.logit("passed ~ hours", data="study"))
### END HIDDEN TESTS','50c7b6ddba6c47c057125e0a08cdbc3d','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('2dddc1a3296e48498d946575a597da30','eta-answer','code',0,'# YOUR CODE HERE
raise NotImplementedError()','ec271312cc5e016d4b83164e96b5d4ed','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('dbd8a711915149cdaf119f881dc514bc','eta','code',1,'check.number("eta")
### BEGIN HIDDEN TESTS
from fitmark import key
key.expect("eta", key.log_odds("fit", at={"hours": my.hours}), by_hand=True)
### END HIDDEN TESTS','357b4c120b1b4c2ecf4e3d11fba1b036','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('4b56b94af6cd4daf9073699474a9b5d1','odds-answer','code',0,'# YOUR CODE HERE
raise NotImplementedError()','c01796bd1768965e8e7fc9b648b057ff','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('a041c264d3554c45bc2c7b1d857bf7c6','odds','code',1,'check.number("odds")
### BEGIN HIDDEN TESTS
from fitmark import key
key.expect("odds", key.odds("eta"), by_hand=True)
### END HIDDEN TESTS','7f47c6f2a3e16e2eb36033e182b6257d','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('1d14f1684a88472c8e123d8249fb7dac','p-answer','code',0,'# YOUR CODE HERE
raise NotImplementedError()','276a4893d9eabf0f64b7abb4750deb40','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('5f795b43d0384376ae647cd5e1d6d6fb','p','code',1,'check.number("p")
### BEGIN HIDDEN TESTS
from fitmark import key
key.expect("p", key.probability("odds"), by_hand=True)
### END HIDDEN TESTS','70df2de87749c265009376f52681a3ab','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('fb4c511ded784997b8678d908c9c808d','double-answer','code',0,'# YOUR CODE HERE
raise NotImplementedError()','72b8ed4d200d64678351326e85e96223','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('4c57147ec0b442659278e2e9d7e3a361','double','code',1,'assert double(1) == 2
### BEGIN HIDDEN TESTS
assert double(4321) == 8642, ''want 8642''
### END HIDDEN TESTS','bc9814f24d27b7d900eaafa5199c3907','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('a39ce9f6336d4742bb843acdbafb6e23','words','markdown',0,'YOUR ANSWER HERE','35c39c690c7c3832e36abcc2cded9fe3','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('70f06a361a404189bcbe7e12974fa0fb','ratio-answer','code',0,'# YOUR CODE HERE
raise NotImplementedError()','ee5046ccc02e627b51711f468b6182e0','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('18dac1a44dec49c883de590d8bca766c','ratio','code',1,'check.number("ratio")
### BEGIN HIDDEN TESTS
from fitmark import key
key.expect("ratio", key.odds_ratio("fit", "hours", per=3))
### END HIDDEN TESTS','9a244b683fb058eeca881ba4a760a9cf','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('2fdac09d31c74532aa8d1723a024e81a','b0-answer','code',0,'# YOUR CODE HERE
raise NotImplementedError()','be4f5084b19de17c5ab84ebc2198dfca','98ceb0085a214e3abe6087ae3b272fd8');
INSERT INTO "source_cell" VALUES('fd27b1011760435587e39c9541d64626','b0','code',1,'check.number("b0")
### BEGIN HIDDEN TESTS
from fitmark import key
key.expect("b0", key.coefficient("fit", "Intercept"))
### END HIDDEN TESTS','fbcecbd41a698fced5164f70fb24033f','98ceb0085a214e3abe6087ae3b272fd8');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('ann','Ann','Quill',NULL,NULL);
INSERT INTO "student" VALUES('bob','Bob','Oakes',NULL,NULL);
INSERT INTO "student" VALUES('cat','Cat','Núñez',NULL,NULL);
INSERT INTO "student" VALUES('dan','Dan','Venn',NULL,NULL);
INSERT INTO "student" VALUES('eve','Eve','Marsh',NULL,NULL);
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('af65f51fc5a64bd4b6b2f47371fead11','09bc1501e461410fb4a01f6749a9ca80','ann',NULL,NULL);
INSERT INTO "submitted_assignment" VALUES('d38f2219a5c54e30b2558a0922109b51','09bc1501e461410fb4a01f6749a9ca80','bob',NULL,NULL);
INSERT INTO "submitted_assignment" VALUES('ea4bd36933d04b0183261801078f266d','09bc1501e461410fb4a01f6749a9ca80','cat',NULL,NULL);
INSERT INTO "submitted_assignment" VALUES('699b569bd6fd4c1eb28ef6b6901ad65b','09bc1501e461410fb4a01f6749a9ca80','dan',NULL,NULL);
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('0f194ed6a3cb40f98f96d08beea70e58','af65f51fc5a64bd4b6b2f47371fead11','98ceb0085a214e3abe6087ae3b272fd8',0,NULL);
INSERT INTO "submitted_notebook" VALUES('a1e816ff46f04a3984f7332eede3f863','d38f2219a5c54e30b2558a0922109b51','98ceb0085a214e3abe6087ae3b272fd8',0,NULL);
INSERT INTO "submitted_notebook" VALUES('22435d32a8df4ac883d432ac04d24057','ea4bd36933d04b0183261801078f266d','98ceb0085a214e3abe6087ae3b272fd8',0,NULL);
INSERT INTO "submitted_notebook" VALUES('72c1beb41a1641efadae4d018aa3d559','699b569bd6fd4c1eb28ef6b6901ad65b','98ceb0085a214e3abe6087ae3b272fd8',1,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
COMMIT;
